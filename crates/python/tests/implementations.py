"""Solvers and an optimizer written the way the field writes them, each with faults that can be switched on."""

import math

import numpy as np
import spectral_sphere
import torch

# The Polar Express schedule (Amsel, Persson, Musco and Gower, 2025), with its safety factor.
POLAR_EXPRESS = [
    (8.2051, -22.9019, 16.4607),
    (4.0664, -2.8612, 0.5184),
    (3.9096, -2.8234, 0.5250),
    (3.2856, -2.4153, 0.4853),
    (2.2779, -1.6198, 0.3985),
    (1.8726, -1.2307, 0.3585),
    (1.8564, -1.2132, 0.3568),
    (1.8750, -1.2500, 0.3750),
]
MUON = [(3.4445, -4.7750, 2.0315)] * 5


def polynomial(schedule, dtype=torch.bfloat16, clamp=1e-300):
    """Return an msign that runs this schedule in this float type."""

    def msign(matrix):
        x = torch.from_numpy(matrix / max(np.linalg.norm(matrix), clamp)).to(dtype)
        tall = x.shape[0] > x.shape[1]
        x = x.T if tall else x
        for a, b, c in schedule:
            gram = x @ x.T
            x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
        return (x.T if tall else x).double().numpy()

    return msign


def polar(matrix):
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def top_pair(weights):
    left, _, right = np.linalg.svd(weights, full_matrices=False)
    return np.outer(left[:, 0], right[0])


def power_iteration(steps, start):
    """Return a way to find Θ = uvᵀ in float32, from `start(length)`."""

    def normal(weights):
        w = weights.astype(np.float32)
        v = start(w.shape[1]).astype(np.float32)
        for _ in range(steps):
            v = w.T @ (w @ v)
            v /= np.linalg.norm(v) + 1e-20
        u = w @ v
        return np.outer(u / (np.linalg.norm(u) + 1e-20), v).astype(np.float64)

    return normal


def random_start(length):
    return np.random.default_rng(length).standard_normal(length)


def bisection(*, msign=polar, normal=top_pair, steps=50, reach=None, mix=True, guard=True):
    """Return a solver that bisects h(λ) = ⟨Θ, msign(G + λΘ)⟩. With the defaults it is right."""

    def solver(weights, gradient):
        size = np.linalg.norm(gradient)
        if guard and size == 0:
            return np.zeros_like(gradient)
        with np.errstate(invalid="ignore"):
            unit = gradient / size
        if np.isnan(unit).any():
            return unit
        theta = normal(weights)

        def trial(multiplier):
            direction = msign(size * (unit + multiplier * theta))
            return multiplier, np.vdot(theta, direction), direction

        bound = reach or 2 * math.sqrt(min(gradient.shape))
        below, above = trial(-bound), trial(bound)
        if not below[1] < 0 <= above[1]:
            return trial(0.0)[2]
        for _ in range(steps):
            middle = trial((below[0] + above[0]) / 2)
            below, above = (middle, above) if middle[1] < 0 else (below, middle)
        if not mix:
            return middle[2]
        share = above[1] / (above[1] - below[1])
        return share * below[2] + (1 - share) * above[2]

    return solver


careful_bf16 = bisection(msign=polynomial(POLAR_EXPRESS), normal=power_iteration(150, random_start), steps=20)


def reference(weights, gradient):
    return spectral_sphere.solve(weights, gradient).direction


class Configurable(torch.optim.Optimizer):
    """Muon on the sphere with the usual choices of convention, and at most one planted `fault`."""

    def __init__(self, params, *, solver=reference, average=False, nesterov=False, retract="after", fault=None):
        super().__init__(params, {"lr": 1e-3, "momentum": 0.9})
        self.solver, self.average, self.nesterov, self.retract, self.fault = solver, average, nesterov, retract, fault

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        pulls = [self.pull(parameter, group["momentum"]) for parameter in group["params"]]
        if self.fault == "mixed":
            pulls = [torch.stack(pulls).mean(0)] * len(pulls)
        for parameter, pull in zip(group["params"], pulls, strict=True):
            if self.retract == "before":
                parameter /= self.norm(parameter)
            direction = pull if self.fault == "orthogonalise first" else self.direction(parameter, pull)
            rows, columns = parameter.shape[-2:] if self.fault == "unflattened" else parameter.flatten(1).shape
            parameter -= group["lr"] * math.sqrt(max(1, rows / columns)) * direction
            if self.retract == "after" and not (self.fault == "tall only" and rows < columns):
                parameter /= self.norm(parameter)

    def pull(self, parameter, beta):
        gradient = parameter.grad
        if self.fault == "orthogonalise first":
            gradient = self.direction(parameter, gradient)
        buffer = self.state[parameter].setdefault("buffer", torch.zeros_like(parameter))
        weight = 1 - beta if self.average else 1
        buffer.mul_(beta).add_(gradient, alpha=weight)
        if self.fault == "gradient in place":
            return gradient.lerp_(buffer, beta)
        if self.fault == "buffer in place":
            # Only a buffer that is bfloat16 already is not copied by the conversion.
            converted = buffer.bfloat16()
            converted /= converted.norm() + 1e-30
        if self.fault == "momentum unused":
            return gradient
        return weight * gradient + beta * buffer if self.nesterov else buffer

    def direction(self, parameter, pull):
        if self.fault == "stale vectors":
            parameter = self.state[parameter].setdefault("first", parameter.clone())
        matrices = (spectral_sphere.as_matrix(tensor.flatten(1)) for tensor in (parameter, pull))
        return torch.from_numpy(self.solver(*matrices)).reshape(parameter.shape).to(parameter.dtype)

    def norm(self, parameter):
        matrix = parameter.flatten(1).double()
        if self.fault == "frobenius":
            return matrix.norm()
        if self.fault == "stale norm":
            # The length of Wv for the top vector of the first step.
            stale = self.state[parameter].setdefault("vector", torch.linalg.svd(matrix).Vh[0])
            return (matrix @ stale).norm()
        return torch.linalg.matrix_norm(matrix, 2)
