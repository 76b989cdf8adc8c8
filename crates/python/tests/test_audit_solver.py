import json
import pickle

import numpy as np
import pytest
import spectral_sphere
import torch
from implementations import (
    MUON,
    POLAR_EXPRESS,
    bisection,
    careful_bf16,
    polar,
    polynomial,
    power_iteration,
    random_start,
    reference,
    top_pair,
)
from spectral_sphere import audit_solver, msign


def changes_its_gradient(weights, gradient):
    gradient *= 0.5
    return reference(weights, gradient)


def in_shards(matrix):
    return np.vstack([polar(shard) for shard in np.array_split(matrix, 2)])


def projected(weights, matrix):
    theta = top_pair(weights)
    return matrix - np.vdot(theta, matrix) * theta


plain_bf16 = bisection(msign=polynomial(POLAR_EXPRESS), steps=24, mix=False)

PLANTED = {
    "zero_division": bisection(guard=False),
    "arbitrary_update": lambda w, g: reference(w, g if g.any() else np.ones_like(g)),
    "clamp": bisection(msign=polynomial(POLAR_EXPRESS, torch.float32, clamp=1e-7), steps=24),
    "argument_overwritten": changes_its_gradient,
    "singular_values: cut from the wrong end": bisection(msign=polynomial(POLAR_EXPRESS[3:], torch.float32)),
    "singular_values: cycled": bisection(msign=polynomial((POLAR_EXPRESS * 2)[:10], torch.float32)),
    "singular_values: projected afterwards": lambda w, g: projected(w, msign(g)),
    "split_shards": bisection(msign=in_shards),
    "no_orthogonalisation": bisection(msign=lambda z: z / np.linalg.norm(z, 2)),
    "short_bracket": bisection(reach=1.023),
    "no_root": bisection(mix=False),
    "power_iteration_start": bisection(normal=power_iteration(300, np.ones)),
    "power_iteration_stops_early": bisection(normal=power_iteration(10, random_start)),
    "no_multiplier": lambda w, g: msign(g),
    "projected_gradient": lambda w, g: msign(projected(w, g)),
    "wrong_sign": lambda w, g: -reference(w, g),
    "wrong_shape": lambda w, g: reference(w, g).T,
    "exception": lambda w, g: 1 / 0,
}


def causes(report):
    return [fault.cause for fault in report.faults]


@pytest.mark.parametrize("planted", PLANTED)
def test_a_planted_fault_is_named_and_its_test_fails_until_it_is_mended(planted):
    cause = planted.split(":")[0]
    report = audit_solver(lambda weights, gradient: PLANTED[planted](weights, gradient))
    assert not report
    assert cause in causes(report), str(report)

    def run_pasted_test(solver):
        namespace = {"solver": solver}
        exec(report.faults[causes(report).index(cause)].test, namespace)
        namespace[f"test_{cause}"]()

    with pytest.raises((AssertionError, ValueError, ZeroDivisionError)):
        run_pasted_test(PLANTED[planted])
    run_pasted_test(reference)


@pytest.mark.parametrize(
    "cause",
    [
        "zero_division",
        "clamp",
        "argument_overwritten",
        "no_orthogonalisation",
        "short_bracket",
        "no_root",
        "power_iteration_start",
        "power_iteration_stops_early",
        "no_multiplier",
        "projected_gradient",
        "wrong_sign",
    ],
)
def test_one_mistake_is_one_fault(cause):
    assert causes(audit_solver(PLANTED[cause])) == [cause]


@pytest.mark.parametrize(
    ("solver", "profile"),
    [
        (careful_bf16, "bf16"),
        (lambda w, g: projected(w, plain_bf16(w, g)), "bf16"),
        (lambda w, g: plain_bf16(spectral_sphere.as_matrix(torch.tensor(w).bfloat16()), g), "bf16"),
        (bisection(msign=polynomial(POLAR_EXPRESS, torch.float32), steps=24), "f32"),
        (bisection(msign=polynomial(POLAR_EXPRESS[:5]), steps=16, mix=False), "coarse"),
        (bisection(msign=polynomial(MUON), steps=16), "coarse"),
        (reference, "exact"),
        (lambda w, g: spectral_sphere.solve(w, g, accuracy="fast").direction, "fast"),
    ],
    ids=["careful-bf16", "projected-bf16", "bf16-weights", "f32", "five-steps", "muon-coefficients", "exact", "fast"],
)
def test_a_correct_solver_passes_on_twenty_seeds(solver, profile):
    for seed in range(20):
        report = audit_solver(solver, profile=profile, seed=seed)
        assert report, str(report)


def test_an_approximation_fails_a_profile_that_it_does_not_meet():
    assert not audit_solver(careful_bf16, profile="f32")


def test_a_failure_shrinks_to_a_few_short_numbers():
    (fault,) = audit_solver(PLANTED["no_multiplier"]).faults
    assert (fault.kind, fault.stage) == ("not_tangent", "multiplier")
    assert len(fault.test) < 500


def test_ties_are_a_convention():
    one_pair, symmetric = audit_solver(bisection()), audit_solver(reference)
    assert one_pair.passed
    assert one_pair.conventions.ties == "tangent to some of the tied pairs"
    assert symmetric.conventions.ties == "tangent to every tied pair"


def test_an_interrupt_is_not_a_finding():
    calls = []

    def interrupted(weights, gradient):
        calls.append(weights)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        audit_solver(interrupted)
    assert len(calls) == 1


def test_an_exception_is_quoted_as_plain_text():
    def failing(weights, gradient):
        raise RuntimeError("\x1b[2Jno luck")

    report = audit_solver(failing)
    assert "RuntimeError:  [2Jno luck" in str(report)
    assert "failing(*arguments)" in report.faults[0].test


def test_a_report_survives_pickle_and_json():
    report = audit_solver(PLANTED["short_bracket"], seed=3)
    assert pickle.loads(pickle.dumps(report)) == report
    content = json.loads(report.to_json())
    assert (content["passed"], content["seed"], content["faults"][0]["kind"]) == (False, 3, "not_tangent")


@pytest.mark.parametrize(("keywords", "message"), [({"profile": "f16"}, "exact, fast"), ({"seed": -1}, "seed")])
def test_bad_arguments_are_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        audit_solver(reference, **keywords)
