from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from ._arrays import Matrix, Stored

__all__ = [
    "VERSION",
    "advance",
    "analyse_momentum",
    "audit_optimizer",
    "audit_solver",
    "check",
    "check_settings",
    "msign",
    "solve",
    "step",
    "widen",
]

_Keywords: TypeAlias = Mapping[str, object]
_Top: TypeAlias = tuple[Matrix, Matrix, float, float]
_Rendered: TypeAlias = tuple[str, str, list[str | None]]

VERSION: str

def solve(weights: Stored, stored: str, gradient: Stored, keywords: _Keywords) -> tuple[Any, ...]: ...
def step(
    weights: Stored, stored: str, gradient: Stored, learning_rate: float, radius: float | str, keywords: _Keywords
) -> tuple[Matrix, tuple[Any, ...], float, float, float]: ...
def widen(matrix: Stored) -> Matrix: ...
def msign(matrix: Stored, keywords: _Keywords) -> Matrix: ...
def analyse_momentum(curvatures: Sequence[float], alpha: float | None, beta: float | None) -> str: ...
def check_settings(group: _Keywords, keywords: _Keywords) -> None: ...
def advance(
    parameters: Sequence[tuple[str, Stored, Stored, Matrix | None, _Top | None, float | None]],
    stored: str,
    group: _Keywords,
    keywords: _Keywords,
) -> list[tuple[Matrix, Matrix, _Top | None, float, bool]]: ...
def check(
    weights: Stored, stored: str, gradient: Stored, direction: Stored, profile: str, keywords: _Keywords
) -> str: ...
def audit_solver(solver: Callable[[Matrix, Matrix], Matrix], name: str, profile: str, seed: int) -> _Rendered: ...
def audit_optimizer(runner: Callable[..., object], profile: str, seed: int) -> _Rendered: ...
