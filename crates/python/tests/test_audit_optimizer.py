import functools
import itertools

import pytest
import pytorch_optimizer
import torch
from implementations import Configurable, careful_bf16
from spectral_sphere import audit_optimizer
from spectral_sphere.torch import SphereMuon
from test_audit_solver import PLANTED, causes


def audit(profile="bf16", seed=0, **choices):
    return audit_optimizer(functools.partial(Configurable, **choices), profile=profile, seed=seed)


@pytest.mark.parametrize(
    ("choices", "kind", "cause"),
    [
        ({"fault": "gradient in place"}, "changed_inputs", "argument_overwritten"),
        ({"fault": "buffer in place"}, "changed_inputs", "buffer_overwritten"),
        ({"fault": "unflattened"}, "convolution_scale", "unflattened_shape"),
        ({"fault": "mixed"}, "mixed_parameters", "shared_batch"),
        ({"fault": "momentum unused"}, "wrong_momentum", "gradient_orthogonalised"),
        ({"fault": "orthogonalise first"}, "wrong_momentum", "gradient_orthogonalised"),
        ({"retract": None}, "no_retraction", "never_retracts"),
        ({"fault": "frobenius"}, "wrong_norm", "other_norm"),
        ({"fault": "frobenius", "retract": "before"}, "wrong_norm", "other_norm"),
        ({"fault": "stale norm"}, "drift", "inexact_retraction"),
        ({"fault": "tall only"}, "drift", "inexact_retraction"),
        ({"fault": "stale vectors"}, "not_tangent", "stale_state"),
    ],
    ids=str,
)
def test_a_planted_fault_is_named_alone(choices, kind, cause):
    report = audit(**choices)
    assert [(fault.kind, fault.cause) for fault in report.faults] == [(kind, cause)], str(report)


def test_unused_momentum_shows_in_the_buffer_when_no_setting_declares_it():
    class Undeclared(Configurable):
        def step(self):
            self.param_groups[0]["momentum"] = 0.9
            super().step()
            del self.param_groups[0]["momentum"]

    assert causes(audit_optimizer(lambda params: Undeclared(params, fault="momentum unused"))) == [
        "gradient_orthogonalised"
    ]


# Two concern only a function's interface, and cycled coefficients shrink every singular value alike.
@pytest.mark.parametrize(
    "planted", sorted(PLANTED.keys() - {"argument_overwritten", "wrong_shape", "singular_values: cycled"})
)
def test_a_fault_of_the_solver_is_seen_through_the_optimizer(planted):
    report = audit(solver=PLANTED[planted], retract="before")
    assert planted.split(":")[0] in causes(report), str(report)


def test_an_error_in_every_singular_value_alike_shows_as_the_update_scale():
    assert audit(solver=PLANTED["singular_values: cycled"]).conventions.update_scale.factor < 0.5


@pytest.mark.parametrize(
    ("average", "nesterov", "retract"), list(itertools.product([False, True], [False, True], ["before", "after"]))
)
def test_a_correct_variant_passes_on_twenty_seeds_with_its_conventions(average, nesterov, retract):
    for seed in range(20):
        report = audit(seed=seed, average=average, nesterov=nesterov, retract=retract)
        assert report, str(report)
        seen = report.conventions
        assert (seen.retraction, seen.momentum_form) == (retract, "nesterov" if nesterov else "heavy-ball")
        assert (seen.radius.rule, seen.update_scale.rule) == ("constant", "√max(1, rows/columns)")
        assert (seen.momentum, seen.radius.factor, seen.update_scale.factor) == pytest.approx((0.9, 1, 1), abs=2e-3)


def test_a_warm_up_is_not_drift():
    class WarmedUp(Configurable):
        steps = 0

        def step(self):
            (group,) = self.param_groups
            self.steps, full = self.steps + 1, group["lr"]
            group["lr"] = full * min(1, self.steps / 10)
            super().step()
            group["lr"] = full

    report = audit_optimizer(lambda params: WarmedUp(params, retract="before"))
    assert report, str(report)


@pytest.mark.parametrize("retract", ["before", "after"])
def test_a_careful_bf16_optimizer_passes(retract):
    report = audit(solver=careful_bf16, nesterov=True, retract=retract)
    assert report, str(report)


@pytest.mark.parametrize(
    ("settings", "profile", "rule"),
    [
        ({}, "bf16", "constant"),
        ({}, "fast", "constant"),
        ({"accuracy": "exact"}, "exact", "constant"),
        ({"radius": "mup", "nesterov": False}, "f32", "√(rows/columns)"),
        ({"radius": "keep", "momentum": 0}, "coarse", "starting norm"),
        ({"radius": 30}, "bf16", "constant"),
        ({"radius": 0.05}, "bf16", "constant"),
    ],
    ids=str,
)
def test_sphere_muon_passes_its_own_audit(settings, profile, rule):
    report = audit_optimizer(lambda params: SphereMuon(params, **settings), profile=profile)
    assert report, str(report)
    assert (report.conventions.retraction, report.conventions.radius.rule) == ("after", rule)


def test_the_frobenius_sphere_is_another_norm():
    assert "other_norm" in causes(audit_optimizer(lambda params: SphereMuon(params, sphere="frobenius")))


def test_a_failing_factory_is_a_finding():
    report = audit_optimizer(lambda params: torch.optim.SGD(params, lr=-1))
    assert causes(report) == ["exception"]
    assert "Invalid learning rate" in report.faults[0].evidence


def test_unconstrained_muon_is_not_tangent_and_never_retracts():
    report = audit_optimizer(torch.optim.Muon, profile="coarse")
    assert causes(report) == ["no_multiplier", "clamp", "never_retracts"], str(report)


def test_the_documented_findings_on_pytorch_optimizer_hold():
    report = audit_optimizer(pytorch_optimizer.SpectralSphere, profile="coarse")
    faults = {fault.cause: fault.evidence for fault in report.faults}
    assert "multiplied by 0.190 in place" in faults["argument_overwritten"]
    assert "short_bracket" in faults
    assert report.conventions.retraction == "never"
