"""The verdict on one direction."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._arrays import convert
from ._solve import Sphere

Profile: TypeAlias = Literal["exact", "fast", "f32", "bf16", "coarse"]
Verdict: TypeAlias = Literal["pass", "undecided", "fail"]


@dataclass(frozen=True)
class Figures:
    """What is measured of a direction, and what a profile limits."""

    tangent_error: float
    """‖sym(UᵀΦV)‖₂, against the true top vectors of the weights."""
    norm_excess: float
    """max(‖Φ‖₂ − 1, 0)."""
    shortfall: float
    """The share of the optimum that is lost once the direction is made feasible."""


def read_figures(source: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the figures from parsed JSON, where null stands for a number that is not finite."""
    return {item.name: math.nan if source[item.name] is None else source[item.name] for item in fields(Figures)}


@dataclass(frozen=True)
class Check(Figures):
    """A direction's figures and their verdict. It is true only for a pass."""

    profile: Profile
    verdict: Verdict
    reasons: tuple[str, ...]
    """Why it is not a pass."""
    limits: Figures
    profiles_passed: tuple[Profile, ...]
    muon: Figures
    """The figures of plain Muon's msign(G), for scale."""
    shape: tuple[int, ...]
    multiplicity: int

    @property
    def passed(self) -> bool:
        """Whether every figure is within the profile's limit."""
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        return self.passed


def check(
    weights: ArrayLike,
    gradient: ArrayLike,
    direction: ArrayLike,
    *,
    profile: Profile = "bf16",
    sphere: Sphere = "spectral",
    tie_tolerance: float | None = None,
    tie_spread: float | None = None,
    threads: int | None = None,
) -> Check:
    """Judge anyone's direction, without its multiplier.

    The direction is the one to subtract from the weights, with spectral norm 1. One that holds NaN fails.

    >>> check([[1, 0], [0, 0.5]], [[0, 1], [1, 2]], [[0, 0.5], [0.5, 0.75]], profile="exact").verdict
    'pass'
    """
    keywords = {"sphere": sphere, "tie_tolerance": tie_tolerance, "tie_spread": tie_spread, "threads": threads}
    matrix, stored = convert(weights, "weights")
    result, ruling = json.loads(
        _native.check(
            matrix, stored, convert(gradient, "gradient")[0], convert(direction, "direction")[0], profile, keywords
        )
    )
    return Check(
        **read_figures(result),
        profile=ruling["profile"],
        verdict=ruling["verdict"],
        reasons=tuple(ruling["reasons"]),
        limits=Figures(**read_figures(ruling["limits"])),
        profiles_passed=tuple(result["profiles_passed"]),
        muon=Figures(**read_figures(result["muon"])),
        shape=tuple(result["shape"]),
        multiplicity=result["multiplicity"],
    )
