"""Muon on the spectral sphere as a PyTorch optimizer."""

import copy
import warnings
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, Unpack, overload

import torch
from torch.optim.optimizer import ParamsT

from . import _native
from ._arrays import Matrix, Stored, as_matrix, convert
from ._solve import Accuracy, Backend, Radius, SolverOptions

__all__ = ["SphereMuon"]

_STATE_VERSION = 1
_SOLVER_KEYS = ("accuracy", "backend", "threads", *SolverOptions.__annotations__)


class _Update(NamedTuple):
    parameter: torch.Tensor
    weights: torch.Tensor
    state: dict[str, Any]


class SphereMuon(torch.optim.Optimizer):
    """Momentum, then the certified tangent direction, then normalisation to the radius.

    The arithmetic and the state are in float64 on the CPU, whatever the parameters' type and device. If any
    gradient is bad, `step` raises `ValueError` and changes nothing.

    Args:
        params: Matrices and convolution weights, which are flattened to out × rest. Give biases, norms and
            other vectors to another optimizer.
        lr: The length of a step, relative to the norm of the weights.
        momentum: β, in [0, 1).
        nesterov: Whether to solve for G + βz rather than for the buffer z.
        radius: The spectral norm of the weights after every step: a number, "keep" for the norm that they
            start with, or "mup" for √(rows/columns).
        three_d: Whether 3-D parameters are stacks of matrices or convolutions. It has no default.
        accuracy, backend, threads, options: As for `spectral_sphere.solve`.

    >>> layer = torch.nn.Linear(4, 3)
    >>> optimizer = SphereMuon([layer.weight], lr=0.02)
    >>> layer(torch.ones(4)).sum().backward()
    >>> optimizer.step()
    >>> round(torch.linalg.matrix_norm(layer.weight, 2).item(), 5)
    1.0
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float = 0.02,
        momentum: float = 0.95,
        nesterov: bool = True,
        radius: Radius = 1.0,
        *,
        three_d: Literal["stack", "conv"] | None = None,
        accuracy: Accuracy = "fast",
        backend: Backend = "faer",
        threads: int | None = None,
        **options: Unpack[SolverOptions],
    ) -> None:
        settings = {"lr": lr, "momentum": momentum, "nesterov": nesterov, "radius": radius, "three_d": three_d}
        solver = {"accuracy": accuracy, "backend": backend, "threads": threads, **options}
        _native.check_settings(settings, solver)
        super().__init__(params, {**settings, **solver, "state_version": _STATE_VERSION})

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Add a group, or raise `ValueError` if a setting or a parameter does not suit this optimizer."""
        super().add_param_group(param_group)
        group = self.param_groups[-1]
        try:
            _native.check_settings(group, _solver_options(group))
            if group["three_d"] not in (None, "stack", "conv"):
                raise ValueError(f'three_d must be "stack" or "conv", not {group["three_d"]!r}')
            if group.get("weight_decay"):
                raise ValueError("weight decay has no effect on a sphere; choose the radius instead")
            for name, parameter in _named(group, len(self.param_groups) - 1):
                _check_parameter(name, parameter, group)
        except Exception:
            self.param_groups.pop()
            raise

    @overload
    def step(self, closure: None = None) -> None: ...
    @overload
    def step(self, closure: Callable[[], float]) -> float: ...
    def step(self, closure: Callable[[], float] | None = None) -> float | None:
        """Update every parameter that has a gradient, and return the loss of the closure, if there is one."""
        with torch.enable_grad():
            loss = None if closure is None else closure()
        with torch.no_grad():
            # Nothing is written until every group has its answer.
            updates = [update for index in range(len(self.param_groups)) for update in self._advance(index)]
            for parameter, weights, state in updates:
                parameter.copy_(weights)
                self.state[parameter] = state
        return loss

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Resume from `state_dict()`. The state stays float64; PyTorch would cast it to the parameters' type."""
        saved: dict[str, Any] = {}

        def withhold(_: object, loaded: dict[str, Any]) -> dict[str, Any]:
            for group in loaded["param_groups"]:
                if (version := group.get("state_version")) != _STATE_VERSION:
                    raise ValueError(f"this release reads SphereMuon state of version {_STATE_VERSION}, not {version}")
            saved.update(loaded)
            return {**loaded, "state": {}}

        def restore(_: object) -> None:
            for old, group in zip(saved["param_groups"], self.param_groups, strict=True):
                for key, parameter in zip(old["params"], group["params"], strict=True):
                    if key in saved["state"]:
                        self.state[parameter] = copy.deepcopy(saved["state"][key])

        # As the last hook before loading and the first after it, these leave the state visible to the user's hooks.
        with self.register_load_state_dict_pre_hook(withhold), self.register_load_state_dict_post_hook(restore, True):
            super().load_state_dict(state_dict)

    def _advance(self, index: int) -> Iterator[_Update]:
        group = self.param_groups[index]
        named = [(name, parameter) for name, parameter in _named(group, index) if parameter.grad is not None]
        # The stored type decides what counts as a tie.
        for dtype in dict.fromkeys(parameter.dtype for _, parameter in named):
            batch = [(name, parameter) for name, parameter in named if parameter.dtype == dtype]
            problems = [self._problems(name, parameter, group) for name, parameter in batch]
            flat = [problem for each in problems for problem in each]
            outcomes = iter(_native.advance(flat, str(dtype).removeprefix("torch."), group, _solver_options(group)))
            for (name, parameter), each in zip(batch, problems, strict=True):
                weights, buffers, tops, radii, certified = zip(*(next(outcomes) for _ in each), strict=True)
                if not all(certified):
                    warnings.warn(f"{name}: the direction misses its tolerance", RuntimeWarning, stacklevel=1)
                new = _join(weights, parameter.shape).to(dtype)
                if not new.isfinite().all():
                    raise ValueError(f"{name}: weights of this radius do not fit in {dtype}")
                state = {
                    "momentum_buffer": _join(buffers, parameter.shape),
                    "top": [top and [torch.from_numpy(top[0]), torch.from_numpy(top[1]), *top[2:]] for top in tops],
                    "radius": list(radii),
                }
                yield _Update(parameter, new, state)

    def _problems(self, name: str, parameter: torch.Tensor, group: dict[str, Any]) -> list[Any]:
        """The arguments of the native step for each matrix in `parameter`."""
        assert parameter.grad is not None
        stacked = parameter.ndim == 3 and group["three_d"] == "stack"

        def split(tensor: torch.Tensor) -> list[Stored]:
            return [convert(matrix, name)[0] for matrix in (tensor if stacked else [tensor.flatten(1)])]

        weights = split(parameter)
        names = [f"{name}[{at}]" for at in range(len(weights))] if stacked else [name]
        buffers: list[Any] = [None] * len(weights)
        tops = radii = buffers
        if state := self.state.get(parameter):
            if (shape := state["momentum_buffer"].shape) != parameter.shape:
                raise ValueError(f"{name} has shape {tuple(parameter.shape)}, but its state has {tuple(shape)}")
            buffers = split(state["momentum_buffer"].double())
            tops = [top and (as_matrix(top[0]), as_matrix(top[1]), *top[2:]) for top in state["top"]]
            radii = state["radius"]
        return list(zip(names, weights, split(parameter.grad.to_dense()), buffers, tops, radii, strict=True))


def _named(group: dict[str, Any], index: int) -> Iterator[tuple[str, torch.Tensor]]:
    for at, parameter in enumerate(group["params"]):
        yield group["param_names"][at] if "param_names" in group else f"parameter {at} of group {index}", parameter


def _solver_options(group: dict[str, Any]) -> dict[str, Any]:
    return {key: group[key] for key in _SOLVER_KEYS if key in group}


def _check_parameter(name: str, parameter: torch.Tensor, group: dict[str, Any]) -> None:
    shape = tuple(parameter.shape)
    if not parameter.is_floating_point():
        raise ValueError(f"{name} must hold real floats, not {parameter.dtype}")
    if parameter.ndim < 2 or parameter.numel() == 0:
        raise ValueError(f"{name} has shape {shape} and is not a matrix; give it to another optimizer, such as AdamW")
    if parameter.ndim == 3 and group["three_d"] is None:
        raise ValueError(f'{name} has shape {shape}; say what it is with three_d="stack" or three_d="conv"')


def _join(matrices: tuple[Matrix, ...], shape: torch.Size) -> torch.Tensor:
    tensors = [torch.from_numpy(matrix) for matrix in matrices]
    return (tensors[0] if len(tensors) == 1 else torch.stack(tensors)).reshape(shape)
