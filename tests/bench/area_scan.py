"""The speed of the pair scan and of the network, beside the peers."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from commands import ROOT, Measured, Target, Timing, Words, install, markdown, time_nmc
from power import power
from tables import count_pairs, planted, save

SAMPLES = 1000
VARIABLES = 20000
NUMPY_MC_VARIABLES = 1500
ACE_PAIRS = 2000
CONDA_PYTHON = ROOT / "build/conda-numpy/bin/python"
ACE = f"""
x <- matrix(rnorm({SAMPLES} * {ACE_PAIRS + 1}), {SAMPLES})
cat(system.time(for (j in 1:{ACE_PAIRS}) acepack::ace(x[, j], x[, j + 1]))[["elapsed"]])
"""


def time_numpy(python: str | Path, method: str, table: Path) -> float:
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    if python == CONDA_PYTHON:
        # Settings that suit an old OpenBLAS would hold a new one back.
        environment.pop("OPENBLAS_CORETYPE", None)
        environment.pop("OPENBLAS_L2_SIZE", None)
    words = [python, "-B", Path(__file__).with_name("peers.py"), method, table]
    return float(subprocess.check_output(words, env=environment))


def against_pearson(job: str, ours: float, pearson: float, most: float) -> Target:
    peer = f"Debian's `corrcoef` {pearson:.2f} s"
    ratio = ours / pearson
    return Target(
        job, f"{ours:.2f} s", peer, f"{ratio:.2f} × the time", f"≤ {most:g}", ratio <= most
    )


def time_bases(table: Path, output: Path, pearson: float) -> tuple[list[Target], list[list[str]]]:
    """The targets of the scan, and rows for the variants that have none."""
    targets = []
    rows = []
    bases: dict[str, Words] = {"smooth": [], "10 bins": ["--basis", "bins"]}
    for name, options in bases.items():
        words: Words = ["pairs", table, *options]
        job = f"All pairs of 20,000 × 1,000, {name}"
        alone = time_nmc(words, output)
        edges = (output / "edges.tsv").read_bytes()
        targets.append(against_pearson(job, alone.seconds, pearson, 2 if options else 1.5))
        if options:
            continue
        memory = f"{alone.megabytes:.0f} MB"
        targets.append(Target("… its memory", memory, "", "", "< 1 GB", alone.megabytes < 1000))
        both = time_nmc(words, output, threads=2).seconds
        same = edges == (output / "edges.tsv").read_bytes()
        gain = alone.seconds / both
        result = f"{gain:.2f} × as fast, {'identical' if same else 'DIFFERENT'} edges"
        targets.append(
            Target(
                "… on two threads",
                f"{both:.2f} s",
                "one thread",
                result,
                "≥ 1.8",
                same and gain >= 1.8,
            )
        )
        masked = time_nmc(words, output, simd="avx2").seconds
        targets.append(against_pearson("… masked to AVX2", masked, pearson, 4))
    for name, simd in [("10 bins", "avx2"), ("smooth", "portable"), ("10 bins", "portable")]:
        timing = time_nmc(["pairs", table, *bases[name]], output, simd=simd)
        rows.append(rate_row(f"nmc, {name}, `NMC_SIMD={simd}`", timing.seconds, pearson))
    return targets, rows


def rate_row(name: str, seconds: float, pearson: float) -> list[str]:
    rate = count_pairs(VARIABLES) / seconds / 1e6
    return [name, f"{seconds:,.2f}", f"{rate:.3g}", f"{seconds / pearson:,.2f}"]


def all_pairs(folder: Path) -> tuple[list[Target], str]:
    table = save(folder, planted(SAMPLES, VARIABLES))
    pearson = time_numpy(sys.executable, "pearson", table)
    targets, rows = time_bases(table, folder / "out", pearson)
    python = CONDA_PYTHON if CONDA_PYTHON.exists() else Path(sys.executable)
    if CONDA_PYTHON.exists():
        newer = time_numpy(CONDA_PYTHON, "pearson", table)
        rows.append(rate_row("Pearson: `corrcoef`, conda-forge's NumPy", newer, pearson))
    small = save(folder, planted(SAMPLES, NUMPY_MC_VARIABLES))
    scale = count_pairs(VARIABLES) / count_pairs(NUMPY_MC_VARIABLES)
    plain = time_numpy(python, "mc", small) * scale
    rows.append(rate_row("Maximal correlation: NumPy, 10 bins †", plain, pearson))
    ace = (
        float(subprocess.check_output(["Rscript", "-e", ACE])) * count_pairs(VARIABLES) / ACE_PAIRS
    )
    rows.append(rate_row("Maximal correlation: R's acepack †", ace, pearson))
    return targets, markdown(["", "Seconds", "M pairs/s", "Time over Debian's Pearson"], rows)


def other_tables(folder: Path) -> list[Target]:
    def scan(table: Path) -> Timing:
        return time_nmc(["pairs", table], folder / "out")

    tall = save(folder, planted(20000, 1500))
    pearson = time_numpy(sys.executable, "pearson", tall)
    targets = [
        against_pearson("All pairs of 1,500 × 20,000 samples", scan(tall).seconds, pearson, 2.5)
    ]
    random = np.random.default_rng(2)
    clean = planted(SAMPLES, 8000)
    plain = scan(save(folder, clean)).seconds
    for name, values in {
        "10% missing": np.where(random.random(clean.shape) < 0.1, np.nan, clean),
        "90% zeros": np.abs(clean) * (random.random(clean.shape) < 0.1),
    }.items():
        ours = scan(save(folder, values)).seconds
        job = f"All pairs of 8,000 × 1,000, {name}"
        result = f"{ours / plain:.2f} × the time"
        targets.append(
            Target(
                job, f"{ours:.2f} s", f"clean data {plain:.2f} s", result, "≤ 4", ours <= 4 * plain
            )
        )
    return targets


def kernels() -> str:
    """Each kernel's speed over its instructions' limit, for each set that the processor has."""
    flags = Path("/proc/cpuinfo").read_text().split()
    sets = [name for name, flag in (("avx512", "avx512bw"), ("avx2", "avx2")) if flag in flags]
    rows: dict[str, list[str]] = {}
    for name in sets:
        program = f"tests/bench/kernels-{name}"
        subprocess.run(["ninja", "-C", ROOT / "build", program], check=True, stdout=sys.stderr)
        text = subprocess.check_output(
            [ROOT / "build" / program], env={"NMC_SIMD": name}, text=True
        )
        for line in text.splitlines():
            kernel, instructions, found, limit = line.split("\t")
            rows.setdefault(kernel, [kernel, instructions]).append(
                f"{float(limit) / float(found):.0%}"
            )
    return markdown(["Kernel", "Limited by", *sets], list(rows.values()))


def measure(folder: Path, _data: Path | None) -> Measured:
    install("r-base-core", "r-cran-acepack")
    targets, rates = all_pairs(folder)
    mean, shapes = power(folder)
    targets.append(
        Target("Mean power over ten shapes", f"{mean:.2f}", "", "", "≥ 0.84", mean >= 0.84)
    )
    return Measured(
        targets + other_tables(folder), {"all-pairs": rates, "power": shapes, "kernels": kernels()}
    )
