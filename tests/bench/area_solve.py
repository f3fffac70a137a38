"""The solver on the complete graph beside a SciPy ACE, and the relevance graph beside the scan."""

import json
import time
from pathlib import Path

import numpy as np
from commands import Array, Measured, Target, Words, time_nmc
from scipy import sparse
from tables import chained, modular, planted, save

BINS = 10
STARTS = 25
TOLERANCE = 1e-6


def fact(output: Path, key: str) -> float:
    return float(json.loads((output / "summary.json").read_text())[key])


def scipy_ace(values: Array) -> tuple[float, float]:
    """Network ACE on the complete graph, all variables at once, with two sparse products a step.
    It stops by nmc's rule for a start. Gives the seconds for a start, and the best objective."""
    samples, variables = values.shape
    cells = values.argsort(0).argsort(0) * BINS // samples + BINS * np.arange(variables)
    rows = np.arange(0, cells.size + 1, variables)
    spread = sparse.csr_matrix((np.ones(cells.size), cells.ravel(), rows))
    gather = spread.T.tocsr()
    counts = np.bincount(cells.ravel()).reshape(variables, BINS)
    random = np.random.default_rng(0)
    best = 0.0
    start = time.perf_counter()
    for _ in range(STARTS):
        total = random.normal(size=samples)
        value, last = -1.0, -np.inf
        while value - last > TOLERANCE * abs(value):
            steps = (gather @ (total - total.mean())).reshape(variables, BINS) / counts
            steps /= np.sqrt((counts * steps**2).sum(1, keepdims=True))
            total = spread @ steps.ravel()
            value, last = float(total @ total - variables) / 2, value
        best = max(best, value)
    return (time.perf_counter() - start) / STARTS, best


def per_start(folder: Path, name: str, values: Array) -> Target:
    """A start's time is that of the command with many starts, less that with one."""
    output = folder / "out"
    words: Words = ["solve", save(folder, values), "--basis", "bins", "--top", "1", "--no-report"]
    one = time_nmc([*words, "--starts", "1"], output).seconds
    ours = (time_nmc([*words, "--starts", str(STARTS)], output).seconds - one) / (STARTS - 1)
    value = fact(output, "value")
    peer, reached = scipy_ace(values)
    return Target(
        f"A start on the complete graph, 500 × 1,000, 10 bins, {name}",
        f"{1000 * ours:.1f} ms, value {value:.2f}",
        f"SciPy ACE {1000 * peer:.0f} ms, value {reached:.2f}",
        f"{peer / ours:.1f} × as fast",
        "≥ 5, no lower value",
        peer >= 5 * ours and value >= reached,
    )


def complete(folder: Path) -> list[Target]:
    large = time_nmc(["solve", save(folder, planted(1000, 20000))], folder / "out")
    cost = f"{large.megabytes:.0f} MB, {large.seconds:.0f} s"
    return [
        per_start(folder, "weak links", chained(1000, 500)),
        per_start(folder, "strong modules", modular(1000, 500, 50)),
        Target(
            "The complete graph of 20,000 × 1,000", cost, "", "", "< 1 GB", large.megabytes < 1000
        ),
    ]


def relevance(folder: Path) -> list[Target]:
    output = folder / "out"
    table = save(folder, modular(1000, 20000))
    scan = time_nmc(["pairs", table], output).seconds
    whole = time_nmc(["network", table, "--edges", "20000"], output)
    value, top, bound = (fact(output, key) for key in ("value", "top_pairs_value", "upper_bound"))
    added = whole.seconds / scan - 1
    ratio = time_nmc(["network", table], output).megabytes * 1e6 / table.stat().st_size
    return [
        Target(
            "`nmc network --edges 20000` of 20,000 × 1,000",
            f"{whole.seconds:.2f} s",
            f"`nmc pairs` {scan:.2f} s",
            f"adds {added:.0%}",
            "≤ 50%",
            added <= 0.5,
        ),
        Target(
            "… its value",
            f"{value:,.0f}",
            f"top pairs, then solve {top:,.0f}",
            f"{value / bound:.1%} of the bound {bound:,.0f}",
            "no lower",
            value >= top,
        ),
        Target(
            "… memory of the default network", f"{ratio:.1f} × the table", "", "", "≤ 4", ratio <= 4
        ),
    ]


def measure(folder: Path, _data: Path | None) -> Measured:
    return Measured(complete(folder) + relevance(folder), {})
