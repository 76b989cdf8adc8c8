"""Times spectral_sphere beside its peers, from W and G to the direction, in one process.

Every direction is judged by NumPy alone. See docs/performance.md for the method.

    python benches/peers.py --weights W.safetensors --gradients G.safetensors --out docs/peers
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

# These pin OpenBLAS to an older processor's kernels, and it reads them when NumPy is imported.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
import spectral_sphere
import torch
from numpy.typing import NDArray
from peers_report import write_report
from pytorch_optimizer.optimizer.sso import compute_spectral_ball_update
from safetensors.torch import load_file
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

Array = NDArray[np.float64]
Call = Callable[[], object]
SHAPES = [(100, 50), (256, 256), (768, 768), (3072, 768)]
ROUNDS = 5
# OpenBLAS and OpenMP threads spin after a call, and would take a core from the next contender.
REST_SECONDS = 0.15
ROUND_SECONDS = 0.35


@dataclass
class Measurement:
    """One contender on one input."""

    input: str
    contender: str
    seconds: float
    tangent_error: float
    norm_error: float
    objective_error: float


def published_iteration(weights: Array, gradient: Array) -> Array:
    """An SVD of W and ten steps of the article's iteration, in its cheapest equivalent form."""
    left, _, right = np.linalg.svd(weights, full_matrices=False)
    normal = np.outer(left[:, 0], right[0])
    multiplier = -np.vdot(normal, gradient)
    for _ in range(10):
        left, values, right = np.linalg.svd(gradient + multiplier * normal, full_matrices=False)
        direction: Array = left @ right
        multiplier -= np.vdot(normal, direction) * values.mean()
    return direction


def muon(weights: torch.Tensor, gradient: torch.Tensor) -> tuple[Call, torch.Tensor]:
    """A step of torch.optim.Muon to time, and the direction that its first step takes."""
    parameter = torch.nn.Parameter(torch.zeros_like(weights))
    parameter.grad = gradient.clone()
    optimizer = torch.optim.Muon([parameter], lr=1.0, weight_decay=0.0)
    step: Call = optimizer.step
    step()
    rows, columns = weights.shape
    return step, -parameter.detach() / max(1.0, rows / columns) ** 0.5


def contenders(weights: torch.Tensor, gradient: torch.Tensor, threads: int) -> dict[str, tuple[Call, Array]]:
    """Each contender's call and its direction. All start from f32; NumPy's gets f64 for free."""
    w, g = weights.numpy(), gradient.numpy()
    w64, g64 = w.astype(np.float64), g.astype(np.float64)
    calls: dict[str, Call] = {
        "faer fast": lambda: spectral_sphere.solve(w, g, accuracy="fast", threads=threads).direction,
        "faer exact": lambda: spectral_sphere.solve(w, g, threads=threads).direction,
        "nalgebra exact": lambda: spectral_sphere.solve(w, g, backend="nalgebra", threads=threads).direction,
        "bisection": lambda: compute_spectral_ball_update(weights, gradient, 100, 8, 2e-4, 20).float(),
        "published": lambda: published_iteration(w64, g64),
    }
    results = {name: (call, np.asarray(call(), np.float64)) for name, call in calls.items()}
    step, direction = muon(weights, gradient)
    return results | {"Muon": (step, direction.double().numpy())}


def median_seconds(call: Call) -> float:
    """The median over as many calls as fit in a round. The first refills the caches, and counts only if alone."""
    time.sleep(REST_SECONDS)
    times: list[float] = []
    while sum(times) < ROUND_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def measure(name: str, weights: torch.Tensor, gradient: torch.Tensor, threads: int) -> Iterator[Measurement]:
    """Times and judges every contender on one input."""
    w, g = weights.double().numpy(), gradient.double().numpy()
    entries = contenders(weights.clone(), gradient.clone(), threads)
    rounds = [{who: median_seconds(call) for who, (call, _) in entries.items()} for _ in range(ROUNDS)]

    left, _, right = np.linalg.svd(w, full_matrices=False)
    normal = np.outer(left[:, 0], right[0])
    # Any multiplier gives an upper bound, so a wrong one could only make everyone look worse.
    multiplier = np.asarray(spectral_sphere.solve(w, g).multiplier)
    optimum = np.linalg.norm(g + multiplier * normal, "nuc")
    for who, (_, direction) in entries.items():
        yield Measurement(
            input=f"{name} {w.shape[0]}×{w.shape[1]}",
            contender=who,
            seconds=statistics.median(times[who] for times in rounds),
            tangent_error=float(abs(np.vdot(normal, direction))),
            norm_error=float(abs(np.linalg.norm(direction, 2) - 1)),
            objective_error=float(abs(1 - np.sum(g * direction) / optimum)),
        )


def problems(arguments: argparse.Namespace) -> Iterator[tuple[str, torch.Tensor, torch.Tensor]]:
    """Gaussian inputs, then every matrix of each gradient file with its weights."""
    torch.manual_seed(0)
    for shape in arguments.shapes:
        yield "Gaussian", torch.randn(shape), torch.randn(shape)
    weights = load_file(arguments.weights) if arguments.gradients else {}
    for number, path in enumerate(arguments.gradients, start=1):
        for name, gradient in load_file(path).items():
            if gradient.ndim == 2 and name in weights:
                label = name.removesuffix(".weight").rsplit(".", 1)[-1]
                yield f"{label} ({number})", weights[name].float(), gradient.float()


def parse_shape(text: str) -> tuple[int, int]:
    """`768x256` as rows and columns."""
    rows, columns = text.split("x")
    return int(rows), int(columns)


def main() -> None:
    """Measures, then writes results.json and the report made from it."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--weights", type=Path, help="a .safetensors file of real weights")
    parser.add_argument("--gradients", type=Path, nargs="+", default=[], help="their gradients")
    parser.add_argument("--shapes", type=parse_shape, nargs="+", default=SHAPES, help="such as 64x32")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("target/peers"), help="a folder")
    arguments = parser.parse_args()
    if bool(arguments.weights) != bool(arguments.gradients):
        parser.error("--weights and --gradients go together")

    torch.set_num_threads(arguments.threads)
    with threadpool_limits(arguments.threads):
        rows = [asdict(row) for problem in problems(arguments) for row in measure(*problem, arguments.threads)]
    versions = {package: version(package) for package in ("numpy", "torch", "pytorch_optimizer")}
    arguments.out.mkdir(parents=True, exist_ok=True)
    results = arguments.out / "results.json"
    results.write_text(json.dumps({"threads": arguments.threads, "versions": versions, "rows": rows}, indent=1) + "\n")
    print(write_report(results))


if __name__ == "__main__":
    main()
