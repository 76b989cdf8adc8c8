"""Runs one of the audit's experiments on a PyTorch optimizer. What they show is judged in Rust."""

from collections.abc import Callable
from typing import Any

import torch

from ._arrays import Matrix, as_matrix


def run(
    factory: Callable[[list[torch.nn.Parameter]], torch.optim.Optimizer],
    device: str | torch.device,
    weights: list[Matrix],
    gradients: list[list[Matrix]],
    reset: list[Matrix] | None,
    learning_rate: float,
    storage: str,
) -> tuple[list[list[Matrix]], tuple[Matrix, Matrix] | None, float | None, list[Matrix]]:
    """Return the weights after each step, the first gradient that was changed, the declared β and the buffers."""

    def tensor(values: Matrix) -> torch.Tensor:
        return torch.tensor(values, dtype=getattr(torch, storage), device=device)

    parameters = [torch.nn.Parameter(tensor(values)) for values in weights]
    optimizer = factory(list(parameters))
    for group in optimizer.param_groups:
        if isinstance(group.get("lr"), torch.Tensor):
            group["lr"] = torch.full_like(group["lr"], learning_rate)
        else:
            group["lr"] = learning_rate

    history: list[list[Matrix]] = []
    changed = None
    for step in gradients:
        if reset is not None and history:
            for parameter, values in zip(parameters, reset, strict=True):
                parameter.detach().copy_(tensor(values))
        given = [tensor(values) for values in step]
        for parameter, gradient in zip(parameters, given, strict=True):
            parameter.grad = gradient
        optimizer.step()
        for values, gradient in zip(step, given, strict=True):
            if changed is None and not torch.equal(gradient, before := tensor(values)):
                changed = _snapshot(before), _snapshot(gradient)
        history.append([_snapshot(parameter) for parameter in parameters])
    first = parameters[0]
    kept = [value for value in optimizer.state.get(first, {}).values() if isinstance(value, torch.Tensor)]
    buffers = [_snapshot(value) for value in kept if value.shape == first.shape and not value.is_complex()]
    return history, changed, _declared_momentum(optimizer.param_groups[0]), buffers


def _snapshot(tensor: torch.Tensor) -> Matrix:
    return as_matrix(tensor.detach().flatten(1)).copy()


def _declared_momentum(group: dict[str, Any]) -> float | None:
    for name in ("momentum", "mu", "beta", "beta1", "betas"):
        setting = group.get(name)
        setting = setting[0] if isinstance(setting, tuple | list) else setting
        if isinstance(setting, float | int):
            return setting
    return None
