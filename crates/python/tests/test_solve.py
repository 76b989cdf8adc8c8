import pickle
import subprocess
import sys
import threading

import jax.numpy as jnp
import numpy as np
import pytest
import spectral_sphere
import torch
from spectral_sphere import as_matrix, check, momentum, msign, solve, step

WEIGHTS = np.diag([1, 0.5])
JUMP = np.array([[0.0, 1], [1, 2]])
ANSWER = np.array([[0, 0.5], [0.5, 0.75]])


def gaussian(shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


@pytest.mark.parametrize("backend", ["faer", "nalgebra"])
@pytest.mark.parametrize(("accuracy", "tolerance"), [("exact", 1e-12), ("fast", 1e-3)])
@pytest.mark.parametrize("shape", [(30, 12), (12, 30), (1, 5)])
def test_the_certificate_holds_when_numpy_recomputes_it(backend, accuracy, tolerance, shape):
    weights, gradient = gaussian(shape), gaussian(shape, 1)
    solution = solve(weights, gradient, backend=backend, accuracy=accuracy, threads=1)
    left, _, right = np.linalg.svd(weights)
    normal = np.outer(left[:, 0], right[0])
    dual = np.linalg.norm(gradient + solution.multiplier * normal, "nuc")
    assert (solution.status, solution.shape, solution.multiplicity) == ("optimal", shape, 1)
    assert abs(np.vdot(normal, solution.direction)) <= tolerance
    assert np.linalg.norm(solution.direction, 2) <= 1 + tolerance
    assert [np.vdot(gradient, solution.direction), solution.objective] == pytest.approx([dual] * 2, rel=tolerance)


def unaligned(matrix):
    return np.frombuffer(b"\0" + matrix.tobytes(), offset=1).reshape(matrix.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "strided": lambda m: np.repeat(m, 2, axis=1)[:, ::2],
    "reversed": lambda m: m[::-1].copy()[::-1],
    "unaligned": unaligned,
    "big-endian": lambda m: m.astype(">f8"),
    "int": lambda m: m.astype(np.int8),
    "float16": lambda m: m.astype(np.float16),
    "longdouble": lambda m: m.astype(np.longdouble),
    "torch-grad": lambda m: torch.tensor(m, dtype=torch.float32, requires_grad=True),
    "torch-transposed": lambda m: torch.tensor(m.T.copy()).T,
    "torch-bfloat16": lambda m: torch.tensor(m, dtype=torch.bfloat16),
    "torch-float8": lambda m: torch.tensor(m).to(torch.float8_e4m3fn),
    "torch-sparse": lambda m: torch.tensor(m).to_sparse(),
    "jax": jnp.asarray,
    "jax-bfloat16": lambda m: jnp.asarray(m, dtype=jnp.bfloat16),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_type_and_layout_gives_the_same_float64_direction(form):
    weights, gradient = np.array([[3.0, 1, 0], [1, -2, 4]]), np.array([[1.0, 2, -3], [0, 5, 1]])
    expected = solve(weights, gradient).direction
    for arguments in [(FORMS[form](weights), gradient), (FORMS[form](weights), FORMS[form](gradient))]:
        direction = solve(*arguments).direction
        assert (type(direction), direction.dtype) == (np.ndarray, np.float64)
        np.testing.assert_allclose(direction, expected, atol=1e-13)


def test_contiguous_float64_is_borrowed():
    matrix = gaussian((4, 3))
    assert all(np.shares_memory(as_matrix(form), matrix) for form in (matrix, matrix.T, torch.from_numpy(matrix)))


@pytest.mark.parametrize(
    ("weights", "gradient", "keywords", "message"),
    [
        (WEIGHTS * 1j, JUMP, {}, "weights must hold real numbers"),
        (WEIGHTS, torch.tensor(JUMP * 1j), {}, "gradient must hold real numbers"),
        (WEIGHTS.astype(object), JUMP, {}, "real numbers, not object"),
        ([["1", "2"]], [[1, 2]], {}, "real numbers"),
        (None, JUMP, {}, "real numbers"),
        ([1, 2], [1, 2], {}, "2-D"),
        (np.ones((2, 2, 2)), JUMP, {}, "flatten"),
        (np.ma.masked_equal(JUMP, 0), JUMP, {}, "masked"),
        (np.ones((0, 2)), np.ones((0, 2)), {}, "empty"),
        (np.ones((2, 3)), np.ones((3, 2)), {}, "transposed"),
        (0 * WEIGHTS, JUMP, {}, "zero"),
        (WEIGHTS, [[0, np.nan], [1, 2]], {}, r"entry \[0, 1\] of the gradient"),
        (WEIGHTS, JUMP, {"accuracy": "best"}, "exact, fast"),
        (WEIGHTS, JUMP, {"backend": "lapack"}, "faer, nalgebra"),
        (WEIGHTS, JUMP, {"threads": -1}, "at least 1"),
        (WEIGHTS, JUMP, {"tie_tolerance": 2}, "tie tolerance"),
        (WEIGHTS, JUMP, {"iterations": 5}, "published"),
        (WEIGHTS, JUMP, {"method": "published", "ties": "symmetric"}, "diagonal"),
    ],
)
def test_bad_input_raises_value_error_with_its_cause(weights, gradient, keywords, message):
    with pytest.raises(ValueError, match=message):
        solve(weights, gradient, **keywords)


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="tie_tolerence"):
        solve(WEIGHTS, JUMP, tie_tolerence=0.1)


@pytest.mark.parametrize("store", [lambda m: torch.tensor(m).bfloat16(), FORMS["jax-bfloat16"], FORMS["float16"]])
def test_orthogonal_weights_stay_tied_in_a_short_float_type(store):
    weights, gradient = store(msign(gaussian((24, 16)))), gaussian((24, 16), 1)
    solution = solve(weights, gradient)
    assert solution.multiplicity == 16
    assert check(weights, gradient, solution.direction, profile="exact")
    assert solve(weights, gradient, tie_tolerance=1e-9).multiplicity == 1
    assert solve(as_matrix(weights), gradient).multiplicity < 16
    assert solve(as_matrix(weights), gradient, tie_spread=1e-2).multiplicity == 16


def test_the_tie_rule_and_the_sphere_can_be_chosen():
    weights, gradient = np.diag([1, 1, 0.5, 0.2]), gaussian((4, 4))
    symmetric = solve(weights, gradient)
    left, right = symmetric.top_vectors
    dual = np.linalg.norm(gradient + left @ symmetric.multiplier @ right.T, "nuc")
    assert symmetric.objective == pytest.approx(dual)
    assert solve(weights, gradient, ties="diagonal").objective > symmetric.objective + 1e-3
    assert np.vdot(weights, solve(weights, gradient, sphere="frobenius").direction) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("method", ["published", "published-inverse"])
def test_the_published_iteration_says_when_it_has_not_converged(method):
    solution = solve(WEIGHTS, JUMP, method=method, iterations=7, start=0.25, beta=0.1)
    assert (solution.status, solution.certified, len(solution.history)) == ("not_converged", False, 7)
    assert solution.history[0]["multipliers"] == [0.25]


@pytest.mark.parametrize(("radius", "expected"), [(1, 1), (3, 3), ("keep", 5), ("mup", 2)])
def test_a_step_ends_at_the_radius_and_leaves_its_input(radius, expected):
    weights = gaussian((16, 4))
    weights *= 5 / np.linalg.norm(weights, 2)
    original = weights.copy()
    result = step(weights, gaussian((16, 4), 1), 0.1, radius=radius)
    assert (np.linalg.norm(result.weights, 2), result.old_norm) == pytest.approx((expected, 5), rel=1e-12)
    np.testing.assert_array_equal(weights, original)


def test_results_can_be_pickled():
    stepped = pickle.loads(pickle.dumps(step(WEIGHTS, JUMP, 0.1)))
    np.testing.assert_allclose(stepped.solution.direction, ANSWER, atol=1e-12)
    for result in (check(WEIGHTS, JUMP, ANSWER), momentum([1, 2])):
        assert pickle.loads(pickle.dumps(result)) == result


def test_other_threads_run_during_a_solve():
    weights, gradient, finished = gaussian((600, 600)), gaussian((600, 600), 1), []
    interval = sys.getswitchinterval()
    # With no forced switch, `start` returns before the solve ends only if the solve lets go of the lock.
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=lambda: finished.append([solve(weights, gradient) for _ in range(3)]))
        worker.start()
        overlapped = not finished
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert overlapped


def test_only_numpy_is_imported():
    code = "import sys, spectral_sphere as s; s.audit_solver(max); assert not {'torch', 'jax'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_check_is_true_only_for_a_pass():
    right, muon = check(WEIGHTS, JUMP, ANSWER), check(WEIGHTS, JUMP, msign(JUMP))
    assert right
    assert right.profiles_passed == ("exact", "fast", "f32", "bf16", "coarse")
    assert (bool(muon), muon.verdict) == (False, "fail")
    assert (muon.tangent_error, right.muon.tangent_error) == pytest.approx([0.5**0.5] * 2)
    undecided = check(np.eye(2), np.diag([1, -1]), np.diag([1, -1]))
    assert (bool(undecided), undecided.verdict) == (False, "undecided")


def test_a_direction_with_nan_fails():
    result = check(WEIGHTS, JUMP, np.nan * ANSWER, profile="coarse")
    assert result.verdict == "fail"
    assert np.isnan(result.shortfall)


def test_momentum_gives_the_articles_pair_and_reports_divergence():
    best = momentum(np.array([0.2, 2, 5]))
    assert (best.alpha, best.beta, best.rate) == pytest.approx((5 / 9, 4 / 9, 2 / 3))
    assert abs(best.modes[1].roots[0]) == pytest.approx(2 / 3)
    assert momentum([5], alpha=1, beta=0.5).modes[0].regime == "divergent"
    assert momentum([1], alpha=0.25).beta == pytest.approx(0.25)
    with pytest.raises(ValueError, match="no β is critical"):
        spectral_sphere.momentum([1], alpha=-1)
