"""The direction, the step and the polar factor."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Matrix, convert

Accuracy: TypeAlias = Literal["exact", "fast"]
Backend: TypeAlias = Literal["faer", "nalgebra"]
Radius: TypeAlias = float | Literal["keep", "mup"]
Sphere: TypeAlias = Literal["spectral", "frobenius"]


class SolverOptions(TypedDict, total=False):
    """The further keyword arguments of `solve`, `step` and `SphereMuon`."""

    sphere: Sphere
    """The norm of the weights that is held fixed. Default: spectral."""
    ties: Literal["symmetric", "diagonal"]
    """The tangent space when the top singular value is tied. Default: symmetric."""
    tie_tolerance: float
    """Singular values within this fraction of the largest are tied. Default: 1e-5."""
    tie_spread: float
    """If all values are within this fraction, all are tied. Default: 1e-3 for float16 weights and 1e-2 for
    bfloat16 weights, unless `tie_tolerance` is given; otherwise 0."""
    method: Literal["certified", "published", "published-inverse"]
    """The backend's own method (the default), or one of the article's two iterations."""
    iterations: int
    """The most steps of a published iteration. Default: 100."""
    beta: float
    """Heavy-ball momentum for a published iteration. Default: 0."""
    start: float
    """The first multiplier of a published iteration. Default: −⟨G, Θ⟩."""


class Work(TypedDict):
    """What a solve cost: the route that answered, those that failed their check first, and two counts."""

    route: str
    abandoned: list[str]
    factorisations: int
    iterations: int


class Iterate(TypedDict):
    """One step of a published iteration."""

    multipliers: list[float]
    objective: float
    tangent_error: float


# Not frozen, because that would double the cost of a small call.
@dataclass(eq=False, slots=True)
class Solution:
    """A direction with its certificate."""

    direction: Matrix = field(repr=False)
    """Φ, to be subtracted from the weights."""
    status: Literal["optimal", "stationary", "inaccurate", "not_converged"]
    multiplicity: int
    """The number of tied top singular values."""
    multiplier: float | Matrix | None
    """λ; at a tie Λ in the basis of `top_vectors`, or None where the closed form has none."""
    objective: float
    """⟨G, Φ⟩."""
    dual_bound: float
    """An upper bound on the objective of every feasible direction."""
    tangent_error: float
    norm_excess: float
    gap: float
    seconds: float
    """The time spent in the solver."""
    work: Work = field(repr=False)
    history: list[Iterate] = field(repr=False)
    """The path of a published iteration; empty for the certified method."""
    top_vectors: tuple[Matrix, Matrix] | None = field(repr=False)
    """U and V, with a column for each tied value; None on the Frobenius sphere."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the direction."""
        return self.direction.shape

    @property
    def certified(self) -> bool:
        """Whether the residuals meet the tolerances of the accuracy that was asked for."""
        return self.status in ("optimal", "stationary")


@dataclass(eq=False, slots=True)
class Step:
    """New weights, with the solution that led to them."""

    weights: Matrix = field(repr=False)
    """R·(Ŵ − ηΦ)/‖Ŵ − ηΦ‖ with Ŵ = W/‖W‖."""
    solution: Solution
    old_norm: float
    radius: float
    """R, the norm of the new weights."""
    drift: float
    """‖Ŵ − ηΦ‖ − 1, which the normalisation removed."""


def solve(
    weights: ArrayLike,
    gradient: ArrayLike,
    *,
    accuracy: Accuracy = "exact",
    backend: Backend = "faer",
    threads: int | None = None,
    **options: Unpack[SolverOptions],
) -> Solution:
    """Find the steepest direction in the spectral norm that is tangent to the sphere at `weights`.

    The inputs are never changed. `threads=None` uses every core.

    Raises:
        ValueError: For mismatched shapes, empty or non-finite input, zero weights or an invalid option.

    >>> solve([[1, 0], [0, 0.5]], [[0, 1], [1, 2]]).direction.round(6)[1]
    array([0.5 , 0.75])
    """
    keywords = {"accuracy": accuracy, "backend": backend, "threads": threads, **options}
    matrix, stored = convert(weights, "weights")
    return Solution(*_native.solve(matrix, stored, convert(gradient, "gradient")[0], keywords))


def step(
    weights: ArrayLike,
    gradient: ArrayLike,
    lr: float,
    *,
    radius: Radius = 1.0,
    accuracy: Accuracy = "exact",
    backend: Backend = "faer",
    threads: int | None = None,
    **options: Unpack[SolverOptions],
) -> Step:
    """Solve, move by `lr` relative to the norm of the weights, and normalise to the radius.

    The radius is a number, "keep" for the norm that the weights have, or "mup" for √(rows/columns).

    >>> step([[2, 0], [0, 1]], [[0, 1], [1, 2]], 0.1, radius="keep").radius
    2.0
    """
    keywords = {"accuracy": accuracy, "backend": backend, "threads": threads, **options}
    matrix, stored = convert(weights, "weights")
    new, fields, *norms = _native.step(matrix, stored, convert(gradient, "gradient")[0], lr, radius, keywords)
    return Step(new, Solution(*fields), *norms)


def msign(matrix: ArrayLike, *, backend: Backend = "faer", threads: int | None = None) -> Matrix:
    """Return the polar factor. Singular values at rounding level count as 0.

    >>> msign([[3, 0], [0, -1]]).diagonal().round(6)
    array([ 1., -1.])
    """
    return _native.msign(convert(matrix, "matrix")[0], {"backend": backend, "threads": threads})
