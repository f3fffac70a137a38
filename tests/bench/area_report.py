"""What the report adds to a run: each command with and without it."""

from operator import attrgetter
from pathlib import Path

import numpy as np
from commands import ROOT, Measured, Target, Timing, Words, markdown, time_nmc

COLUMNS = ["Run", "Without", "With", "Share of the run", "Added memory", "report.html"]
MAX_MEGABYTES = 10
MAX_TINY_SECONDS = 0.05


def write_modules(path: Path, samples: int, variables: int) -> Path:
    """Noisy copies of a factor for each 100 variables, a tenth of them folded."""
    random = np.random.default_rng(1)
    factors = random.normal(size=(samples, variables // 100))
    signal = np.repeat(factors, 100, axis=1)
    signal[:, ::10] = 1.6 * np.abs(signal[:, ::10])
    np.save(path, signal + random.normal(size=signal.shape) * random.uniform(0.3, 2, variables))
    return path


def compare(words: Words, output: Path, rounds: int) -> tuple[Timing, Timing, float]:
    """The best timings without and with the report, taken in turns, and the page's megabytes."""
    pairs = [
        (time_nmc([*words, "--no-report"], output), time_nmc(words, output)) for _ in range(rounds)
    ]
    without = min((pair[0] for pair in pairs), key=attrgetter("seconds"))
    added = min((pair[1] for pair in pairs), key=attrgetter("seconds"))
    return without, added, (output / "report.html").stat().st_size / 1e6


def measure(folder: Path, data: Path | None) -> Measured:
    tiny = "`pairs`, penguins (344 × 8)"
    wide = "`pairs`, simulated (80 × 20,000)"
    runs: dict[str, tuple[Words, int]] = {
        tiny: (["pairs", ROOT / "pipelines/penguins.csv"], 10),
        wide: (["pairs", write_modules(folder / "wide.npy", 80, 20000)], 2),
    }
    if data:
        kidney = data / "tcga_kirc"
        runs["`modules --survival`, TCGA kidney (345 × 1,556)"] = (
            ["modules", kidney / "expression.csv.gz", "--survival", kidney / "survival.csv"],
            2,
        )
    found = {name: compare(words, folder / "out", rounds) for name, (words, rounds) in runs.items()}
    rows = [
        [
            name,
            f"{1000 * without.seconds:,.0f} ms",
            f"{1000 * added.seconds:,.0f} ms",
            f"{round(100 * (1 - without.seconds / added.seconds))}%",
            f"{round(added.megabytes - without.megabytes)} MB",
            f"{size:.1f} MB",
        ]
        for name, (without, added, size) in found.items()
    ]
    seconds, size = found[tiny][1].seconds, found[wide][2]
    targets = [
        Target(
            f"{tiny}, with its report",
            f"{1000 * seconds:.0f} ms",
            "",
            "",
            f"under {1000 * MAX_TINY_SECONDS:.0f} ms",
            seconds < MAX_TINY_SECONDS,
        ),
        Target(
            "report.html of 20,000 variables",
            f"{size:.1f} MB",
            "",
            "",
            f"under {MAX_MEGABYTES} MB",
            size < MAX_MEGABYTES,
        ),
    ]
    return Measured(targets, {"report": markdown(COLUMNS, rows)})
