"""Heavy-ball momentum on a quadratic: z ← βz + ∇f(w), w ← w − αz."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from . import _native


@dataclass(frozen=True)
class Mode:
    """The dynamics along one eigenvector."""

    curvature: float
    discriminant: float
    roots: tuple[complex, ...]
    """Both characteristic roots, the one of larger modulus first."""
    rate: float
    regime: Literal["monotone", "critical", "oscillating", "alternating", "divergent"]
    converges: bool
    critical_beta: float | None
    """The β at which this mode's roots would coincide."""


@dataclass(frozen=True)
class MomentumAnalysis:
    """The dynamics on a whole spectrum."""

    alpha: float
    beta: float
    converges: bool
    rate: float
    """The factor by which the slowest mode shrinks at each step."""
    modes: tuple[Mode, ...]


def momentum(curvatures: Iterable[float], alpha: float | None = None, beta: float | None = None) -> MomentumAnalysis:
    """Analyse heavy ball on these eigenvalues. A missing `alpha` or `beta` takes its best value.

    A divergent pair is an answer, not an error.

    >>> round(momentum([0.2, 2, 5]).beta * 9, 12)
    4.0
    """
    analysis = json.loads(_native.analyse_momentum(list(curvatures), alpha, beta))
    modes = analysis.pop("modes")
    for mode in modes:
        mode["roots"] = tuple(complex(root["re"], root["im"]) for root in mode["roots"])
    return MomentumAnalysis(**analysis, modes=tuple(Mode(**mode) for mode in modes))
