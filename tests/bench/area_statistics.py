"""How often p is small for independent variables, and what adjusting leaves behind."""

import csv
import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from commands import NMC, Array, Measured, Target, Words, markdown

BODY_VARIABLES = 600
TAIL_VARIABLES = 3000
BODY_LEVELS = (0.5, 0.05, 0.01, 0.001)
TAIL_LEVEL = 1e-5
TAIL_PAIRS = 400  # nine times as many as are expected below that level
MOST_LIBERAL = 1.25
ADJUSTED_SHAPE = (500, 300)

RANDOM = np.random.default_rng(7)
Draw = Callable[[tuple[int, int]], Array]


def continuous(shape: tuple[int, int]) -> Array:
    return RANDOM.standard_cauchy(shape)


def masked(share: float, value: float) -> Draw:
    return lambda shape: np.where(RANDOM.random(shape) < share, value, RANDOM.lognormal(size=shape))


def counts(shape: tuple[int, int]) -> Array:
    return RANDOM.poisson(np.exp(RANDOM.uniform(-3, 2, shape[1])), shape).astype(float)


def rare_levels(shape: tuple[int, int]) -> Array:
    return RANDOM.geometric(0.3, shape).astype(float)


def mixed(shape: tuple[int, int]) -> Array:
    kinds = [continuous, masked(0.7, 0), masked(0.2, np.nan), counts, rare_levels]
    return np.hstack([kind((shape[0], shape[1] // len(kinds))) for kind in kinds])


@dataclass(frozen=True)
class Case:
    name: str
    samples: int
    draw: Draw
    bins: bool = False


CASES = [
    Case("Continuous", 20, continuous),
    Case("Continuous", 50, continuous),
    Case("Continuous", 500, continuous),
    Case("Continuous, in bins", 20, continuous, bins=True),
    Case("30% missing", 80, masked(0.3, np.nan)),
    Case("30% missing, in bins", 250, masked(0.3, np.nan), bins=True),
    Case("65% zeros", 100, masked(0.65, 0)),
    Case("90% zeros", 300, masked(0.9, 0)),
    Case("98% zeros", 300, masked(0.98, 0)),
    Case("Counts with means of 0.05 to 7", 150, counts),
    Case("Levels, many of them rare", 150, rare_levels, bins=True),
    Case("All kinds together", 150, mixed),
]


def run_pairs(values: Array, options: Words, folder: Path) -> tuple[Array, int]:
    """The p-values that are kept, and the number of pairs tested."""
    table, output = folder / "table.npy", folder / "out"
    np.save(table, values)
    subprocess.run([NMC, "pairs", table, "--no-report", "-q", "-o", output, *options], check=True)
    with (output / "edges.tsv").open() as edges:
        p = np.array([float(row["p"]) for row in csv.DictReader(edges, delimiter="\t")])
    return p, json.loads((output / "summary.json").read_text())["pairs_tested"]


def ratios(case: Case, folder: Path) -> list[float]:
    """The share of pairs below each level, over that level."""
    options: Words = ["--fdr", "1", "--basis", "bins" if case.bins else "smooth"]
    body, tested = run_pairs(case.draw((case.samples, BODY_VARIABLES)), options, folder)
    found = [int(np.sum(body < level)) / tested / level for level in BODY_LEVELS]
    options += ["--top", str(TAIL_PAIRS)]
    tail, tested = run_pairs(case.draw((case.samples, TAIL_VARIABLES)), options, folder)
    return [*found, int(np.sum(tail < TAIL_LEVEL)) / tested / TAIL_LEVEL]


def confounded() -> dict[str, tuple[Array, Array, Array]]:
    """Variables that depend only on a covariate, the covariate, and its design matrix."""
    samples, variables = ADJUSTED_SHAPE
    batch = RANDOM.integers(4, size=samples)
    depth = RANDOM.normal(size=samples)
    by_batch = (batch.astype(float), np.eye(4)[batch])
    by_depth = (depth, np.column_stack([np.ones(samples), depth]))
    shift, spread = RANDOM.normal(size=(2, 4, variables))[:, batch]
    noise = RANDOM.normal(size=ADJUSTED_SHAPE)
    rate = np.exp(0.8 * depth[:, None] + RANDOM.uniform(-3, 3, variables))
    return {
        "Batches shift the mean": (noise + shift, *by_batch),
        "Batches shift the mean and the spread": (noise * np.exp(spread / 2) + shift, *by_batch),
        "Sparse counts in batches": (RANDOM.poisson(np.exp(shift - 2)).astype(float), *by_batch),
        "A curve of a covariate": (noise + np.tanh(2 * depth)[:, None], *by_depth),
        "Counts that follow sequencing depth": (RANDOM.poisson(rate).astype(float), *by_depth),
    }


def false_edges(values: Array, covariate: Array, design: Array, folder: Path) -> list[int]:
    residuals = values - design @ np.linalg.lstsq(design, values, rcond=None)[0]
    runs: list[tuple[Array, Words]] = [
        (values, []),
        (residuals, []),
        (np.column_stack([covariate, values]), ["--adjust", "V1"]),
    ]
    return [len(run_pairs(table, options, folder)[0]) for table, options in runs]


def measure(folder: Path, _data: Path | None) -> Measured:
    levels = [ratios(case, folder) for case in CASES]
    edges = {name: false_edges(*data, folder) for name, data in confounded().items()}
    highest = max(max(row[1:-1]) for row in levels)
    left = sum(row[2] for row in edges.values())
    targets = [
        Target(
            f"Independent pairs with p below 0.05 to 0.001, {len(CASES)} kinds of data",
            f"at most {highest:.2f} times the level",
            "",
            "",
            f"at most {MOST_LIBERAL}",
            highest <= MOST_LIBERAL,
        ),
        Target(
            f"False edges after adjusting, {len(edges)} kinds of confounding",
            str(left),
            f"least-squares residuals: {sum(row[1] for row in edges.values()):,}",
            "",
            f"at most {len(edges)}",
            left <= len(edges),
        ),
    ]
    tables = {
        "calibration": markdown(
            ["Data", "Samples", *(f"{level:g}" for level in BODY_LEVELS), f"{TAIL_LEVEL:.5f}"],
            [
                [case.name, str(case.samples), *(f"{ratio:.2f}" for ratio in row)]
                for case, row in zip(CASES, levels, strict=True)
            ],
        ),
        "adjusting": markdown(
            ["Confounding", "Not adjusted", "Least-squares residuals", "`--adjust`"],
            [[name, *(f"{count:,}" for count in row)] for name, row in edges.items()],
        ),
    }
    return Measured(targets, tables)
