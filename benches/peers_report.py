"""Makes the tables and the plot from the results.json that peers.py writes."""

import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

Rows = dict[str, list[dict[str, Any]]]
COMPARISONS = [
    ("faer fast", "bisection"),
    ("faer fast", "Muon"),
    ("faer exact", "published"),
    ("nalgebra exact", "published"),
]
ERRORS = ["tangent_error", "norm_error", "objective_error"]
# Okabe and Ito's colours, each with a marker of its own.
STYLES = {
    "faer fast": ("#0072B2", "o"),
    "faer exact": ("#009E73", "s"),
    "nalgebra exact": ("#56B4E9", "D"),
    "bisection": ("#D55E00", "^"),
    "published": ("#CC79A7", "v"),
    "Muon": ("#000000", "x"),
}


def table(header: list[str], rows: list[list[str]]) -> str:
    """A Markdown table whose cells stay plain text."""
    escaped = [[re.sub(r"([\\`*<>\[\]|&])", r"\\\1", " ".join(cell.split())) for cell in row] for row in rows]
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *escaped]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def ratios(rows: Rows, ours: str, peer: str) -> list[float]:
    """The peer's time over ours, for each input."""
    return [a["seconds"] / b["seconds"] for a, b in zip(rows[peer], rows[ours], strict=True)]


def tables(rows: Rows) -> list[str]:
    """Speed-ups, accuracy and times, each under its heading."""
    speed = [
        [f"{ours} against {peer}", *(f"{summary(ratios(rows, ours, peer)):.2f}×" for summary in (geometric_mean, min))]
        for ours, peer in COMPARISONS
    ]
    accuracy = [[who, *(f"{max(row[error] for row in own):.0e}" for error in ERRORS)] for who, own in rows.items()]
    times = [
        [same[0]["input"], *(f"{row['seconds'] * 1e3:.2f}" for row in same)]
        for same in zip(*rows.values(), strict=True)
    ]
    return [
        "## Speed: the peer's time over ours",
        table(["", "geometric mean", "worst input"], speed),
        "## Accuracy: the worst input",
        table(["", "tangent error", "distance of ‖Φ‖₂ from 1", "objective's distance from the optimum"], accuracy),
        "## Milliseconds",
        table(["input", *rows], times),
    ]


def plot(rows: Rows, path: Path) -> None:
    """Time against accuracy, with one point for each input and contender."""
    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    axes = figure.subplots()
    for who, own in rows.items():
        colour, marker = STYLES[who]
        worst = [max(1e-16, *(row[error] for error in ERRORS)) for row in own]
        axes.scatter(ratios(rows, "Muon", who), worst, color=colour, marker=marker, label=who, alpha=0.8)
    axes.set(
        xscale="log",
        yscale="log",
        xlabel="time ÷ time of one unconstrained Muon step on the same input",
        ylabel="largest error: tangent, norm or objective",
        title="Time against accuracy (lower left is better)",
    )
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "peers"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def write_report(results: Path) -> str:
    """Writes README.md and plot.svg beside `results`, and returns the tables."""
    data = json.loads(results.read_text())
    rows: Rows = defaultdict(list)
    for row in data["rows"]:
        rows[row["contender"]].append(row)
    versions = ", ".join(f"{package} {number}" for package, number in data["versions"].items())
    parts = [
        "# Side by side with the peers",
        f"Written by `benches/peers.py` from [results.json](results.json), on {data['threads']} threads,\n"
        f"with {versions}.\nThe method, the hardware and the biases are in `docs/performance.md`.",
        "![Time against accuracy](plot.svg)",
        *tables(rows),
    ]
    results.with_name("README.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    plot(rows, results.with_name("plot.svg"))
    return "\n\n".join(parts[3:])
