"""Runs one of the audit's experiments on a PyTorch optimizer. What they show is judged in Rust."""

from collections.abc import Callable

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
) -> tuple[list[list[Matrix]], tuple[Matrix, Matrix] | None, bool]:
    """Return the weights after each step, the first gradient that was changed, and whether momentum is claimed."""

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
    return history, changed, _claims_momentum(optimizer)


def _snapshot(tensor: torch.Tensor) -> Matrix:
    return as_matrix(tensor.detach().flatten(1)).copy()


def _claims_momentum(optimizer: torch.optim.Optimizer) -> bool:
    """Go by a setting under one of its usual names, or failing that by a buffer under one of its."""
    group = optimizer.param_groups[0]
    for name in ("momentum", "mu", "beta", "beta1", "betas"):
        if (setting := group.get(name)) is not None:
            return bool(setting[0] if isinstance(setting, tuple | list) else setting)
    keys = [str(key) for state in optimizer.state.values() if isinstance(state, dict) for key in state]
    return any(word in key for key in keys for word in ("momentum", "exp_avg", "buf"))
