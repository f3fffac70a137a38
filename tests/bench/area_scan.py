"""The speed of the pair scan and of the network, beside the peers."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from commands import ROOT, Array, Measured, Timing, Words, markdown, time_command, time_nmc
from power import power

SAMPLES = 1000
VARIABLES = 20000
NUMPY_MC_VARIABLES = 1500
ACE_PAIRS = 2000
CONDA_PYTHON = ROOT / "build/conda-numpy/bin/python"
ACE = f"""
x <- matrix(rnorm({SAMPLES} * {ACE_PAIRS + 1}), {SAMPLES})
cat(system.time(for (j in 1:{ACE_PAIRS}) acepack::ace(x[, j], x[, j + 1]))[["elapsed"]])
"""


def planted(samples: int, variables: int) -> Array:
    """Normal noise in which one variable in forty follows the square of another."""
    values = np.random.default_rng(1).normal(size=(samples, variables))
    count = variables // 40
    values[:, :count] += values[:, count : 2 * count] ** 2
    return values


def save(folder: Path, values: Array) -> Path:
    path = folder / "table.npy"
    np.save(path, values)
    return path


def count_pairs(variables: int) -> int:
    return variables * (variables - 1) // 2


def time_numpy(python: str | Path, method: str, table: Path) -> float:
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    if python == CONDA_PYTHON:
        # Settings that suit an old OpenBLAS would hold a new one back.
        environment.pop("OPENBLAS_CORETYPE", None)
        environment.pop("OPENBLAS_L2_SIZE", None)
    words = [python, "-B", Path(__file__).with_name("peers.py"), method, table]
    return float(subprocess.check_output(words, env=environment))


def time_stock_pipeline(table: Path, output: Path) -> Timing:
    steps = [
        f"nmcread location={table}",
        "nmcdiscretize",
        "nmcpairs",
        f"nmcwrite location={output}",
    ]
    words = " ! ".join(f"{step} threads=1" for step in steps).split()
    plugins = {"GST_PLUGIN_PATH": str(ROOT / "build/plugins")}
    return time_command(["gst-launch-1.0", "-q", *words], output, plugins)


def all_pairs(folder: Path) -> str:
    output = folder / "out"
    table = save(folder, planted(SAMPLES, VARIABLES))
    pairs = count_pairs(VARIABLES)
    pearson = time_numpy(sys.executable, "pearson", table)
    rows = []

    def add(name: str, seconds: float, memory: str = "") -> None:
        rate = f"{pairs / seconds / 1e6:.3g}"
        rows.append([name, f"{seconds:,.2f}", rate, f"{seconds / pearson:,.2f}", memory])

    def add_nmc(name: str, timing: Timing) -> float:
        add(name, timing.seconds, f"{timing.megabytes:.0f}")
        return timing.seconds

    add("Pearson: `corrcoef`, Debian's NumPy", pearson)
    if CONDA_PYTHON.exists():
        add("Pearson: `corrcoef`, conda-forge's NumPy", time_numpy(CONDA_PYTHON, "pearson", table))
    scaling = []
    bases: dict[str, Words] = {"`nmc pairs`": [], "`nmc pairs`, 10 bins": ["--basis", "bins"]}
    for name, options in bases.items():
        words: Words = ["pairs", table, *options]
        alone = add_nmc(name, time_nmc(words, output))
        edges = (output / "edges.tsv").read_bytes()
        together = add_nmc(f"{name}, two threads", time_nmc(words, output, threads=2))
        same = "identical" if edges == (output / "edges.tsv").read_bytes() else "DIFFERENT"
        scaling.append(f"{alone / together:.2f} times as fast ({same} edges)")
        for simd in ("avx2", "portable"):
            add_nmc(f"{name}, `NMC_SIMD={simd}`", time_nmc(words, output, simd=simd))
    add_nmc("the default scan under `gst-launch-1.0`", time_stock_pipeline(table, output))
    add_nmc("`nmc network`", time_nmc(["network", table], output))

    small = save(folder, planted(SAMPLES, NUMPY_MC_VARIABLES))
    python = CONDA_PYTHON if CONDA_PYTHON.exists() else Path(sys.executable)
    share = count_pairs(NUMPY_MC_VARIABLES) / pairs
    add("Maximal correlation: NumPy, 10 bins †", time_numpy(python, "mc", small) / share)
    ace = float(subprocess.check_output(["Rscript", "-e", ACE]))
    add("Maximal correlation: R's acepack †", ace * pairs / ACE_PAIRS)
    return (
        markdown(["", "Seconds", "M pairs/s", "Time over Debian's Pearson", "Peak MB"], rows)
        + f"\nTwo threads are {scaling[0]}, and with bins {scaling[1]}.\n"
    )


def other_tables(folder: Path) -> str:
    random = np.random.default_rng(2)
    clean = planted(SAMPLES, 8000)
    tables = {
        "1,000 × 8,000": clean,
        "the same, 10% missing": np.where(random.random(clean.shape) < 0.1, np.nan, clean),
        "the same, 90% zeros": np.abs(clean) * (random.random(clean.shape) < 0.1),
        "100 × 20,000": planted(100, 20000),
        "20,000 × 1,500": planted(20000, 1500),
        "1,000,000 × 50": planted(1000000, 50),
        "1,000 × 1,500, every pair significant": clean[:, :1500] + clean[:, -1:],
    }
    rows = []
    for name, values in tables.items():
        ours = time_nmc(["pairs", save(folder, values)], folder / "out").seconds
        pearson = time_numpy(sys.executable, "pearson", save(folder, np.nan_to_num(values)))
        rows.append([name, f"{ours:.2f}", f"{pearson:.2f}", f"{ours / pearson:.2f}"])
    tiny = time_nmc(["pairs", ROOT / "pipelines/penguins.csv"], folder / "out").seconds
    return (
        markdown(["Samples × variables", "`nmc pairs`, s", "Pearson, s", "Ratio"], rows)
        + f"\nOn the example table, `nmc pairs` takes {1000 * tiny:.0f} ms.\n"
    )


def measure(folder: Path, _data: Path | None) -> Measured:
    tables = {"all-pairs": all_pairs, "other-tables": other_tables, "power": power}
    return Measured([], {name: make(folder) for name, make in tables.items()})
