"""Audits of a solver function and of a PyTorch optimizer, and their report."""

from __future__ import annotations

import functools
import json
import keyword
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Matrix, as_matrix
from ._check import Figures, Profile, Verdict, read_figures

if TYPE_CHECKING:
    import torch


@dataclass(frozen=True)
class Fault:
    """One finding."""

    kind: str
    """What is wrong, such as "not_tangent"."""
    cause: str
    """The likeliest mistake, such as "short_bracket"."""
    stage: str
    """Where to look for it, such as "multiplier"."""
    evidence: str
    explanation: str
    test: str | None = field(repr=False)
    """A pytest test on a shrunken input, to paste; None in an audit of an optimizer."""


@dataclass(frozen=True)
class Scaling:
    """A quantity that may depend on the shape, as factor × rule."""

    factor: float
    rule: str


@dataclass(frozen=True)
class Conventions:
    """Choices on which correct implementations differ. None is not measured or not applicable."""

    retraction: Literal["before", "after", "gradual", "never"] | None
    radius: Scaling | None
    update_scale: Scaling | None
    """The mean singular value of an update, over the learning rate."""
    momentum_form: Literal["none", "heavy-ball", "nesterov", "other"] | None
    momentum: float | None
    convolutions: str | None
    ties: str | None


@dataclass(frozen=True)
class CaseResult:
    """How the implementation did on one revealing input."""

    name: str
    verdict: Verdict
    figures: Figures | None
    singular_values: list[float] | None
    """The direction's smallest and largest."""


@dataclass(frozen=True, repr=False)
class Report:
    """What an audit found. It is true if it passed, and prints as a table."""

    passed: bool
    profile: Profile
    seed: int
    faults: list[Fault]
    conventions: Conventions
    cases: list[CaseResult]
    table: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        found = ", ".join(f"{fault.kind} ({fault.cause})" for fault in self.faults)
        return f"<Report, profile {self.profile}: {found or 'passed'}>"

    def __str__(self) -> str:
        return "\n\n".join([self.table, *(fault.test for fault in self.faults if fault.test)])

    def to_json(self) -> str:
        """Return every field but the table as JSON, where null stands for a number that is not finite."""
        content = {name: value for name, value in asdict(self).items() if name != "table"}
        return json.dumps(json.loads(json.dumps(content), parse_constant=lambda _: None), indent=2)


def audit_solver(fn: Callable[[Matrix, Matrix], ArrayLike], *, profile: Profile = "bf16", seed: int = 0) -> Report:
    """Run `fn(weights, gradient)` on inputs that reveal faults, and shrink each fault to a test.

    `fn` gets float64 NumPy arrays, and returns the direction to subtract, with spectral norm 1. An exception
    from it is a finding.

    >>> from spectral_sphere import msign
    >>> audit_solver(lambda weights, gradient: msign(gradient))
    <Report, profile bf16: not_tangent (no_multiplier)>
    """
    _check_arguments(fn, seed)
    name = getattr(fn, "__name__", "")
    # The test has variables of its own, and must stay valid Python.
    taken = ("np", "spectral_sphere", "weights", "gradient", "arguments", "direction", "check")
    name = name if name.isidentifier() and not keyword.iskeyword(name) and name not in taken else "solver"

    def direction(weights: Matrix, gradient: Matrix) -> Matrix:
        return as_matrix(fn(weights, gradient), "result")

    return _report(*_native.audit_solver(direction, name, profile, seed))


def audit_optimizer(
    factory: Callable[[list[torch.nn.Parameter]], torch.optim.Optimizer],
    *,
    profile: Profile = "bf16",
    seed: int = 0,
    device: str | torch.device = "cpu",
) -> Report:
    """Audit the optimizer that `factory(params)` returns, as a black box.

    The factory is called many times, each time with fresh parameters on `device`. The audit sets the learning
    rate through `param_groups`, as a scheduler does. An exception is a finding.
    """
    from ._experiment import run

    _check_arguments(factory, seed)
    return _report(*_native.audit_optimizer(functools.partial(run, factory, device), profile, seed))


def _check_arguments(subject: object, seed: int) -> None:
    if not callable(subject):
        raise TypeError(f"an audit needs a function to call, not a {type(subject).__name__}")
    if not 0 <= seed < 2**64:
        raise ValueError(f"the seed must be at least 0 and below 2**64, not {seed}")


def _report(text: str, table: str, tests: list[str | None]) -> Report:
    content: dict[str, Any] = json.loads(text)
    for fault, test in zip(content["faults"], tests, strict=True):
        del fault["case"]
        fault["test"] = test
    conventions = content["conventions"]
    for name in ("radius", "update_scale"):
        conventions[name] = conventions[name] and Scaling(**conventions[name])
    for case in content["cases"]:
        case["figures"] = case["figures"] and Figures(**read_figures(case["figures"]))
    content["faults"] = [Fault(**fault) for fault in content["faults"]]
    content["conventions"] = Conventions(**conventions)
    content["cases"] = [CaseResult(**case) for case in content["cases"]]
    return Report(**content, table=table)
