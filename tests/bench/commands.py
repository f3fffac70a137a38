"""Runs and times whole commands."""

import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Words = list[str | Path]

ROOT = Path(__file__).resolve().parents[2]
NMC = ROOT / "build/tools/nmc"
REPEATS = 3
ENOUGH_SECONDS = 12


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


def time_command(words: Words, output: Path, environment: Mapping[str, str]) -> Timing:
    """The best wall time of a few runs, with its peak memory. Each run finds no earlier output."""
    peak = output.with_name("peak")
    timings = []
    for _ in range(REPEATS):
        shutil.rmtree(output, ignore_errors=True)
        start = time.perf_counter()
        subprocess.run(
            ["time", "-f", "%M", "-o", peak, *words], check=True, env={**os.environ, **environment}
        )
        timings.append(Timing(time.perf_counter() - start, int(peak.read_text()) * 1024 / 1e6))
        if sum(timing.seconds for timing in timings) > ENOUGH_SECONDS:
            break
    return min(timings, key=lambda timing: timing.seconds)


def time_nmc(words: Words, output: Path, threads: int = 1, simd: str = "") -> Timing:
    command: Words = [NMC, *words, "-o", output, "--quiet", "--threads", str(threads)]
    return time_command(command, output, {"NMC_SIMD": simd})


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


@dataclass(frozen=True)
class Target:
    """One row of the table of targets. Each field is the text of a cell."""

    job: str
    ours: str
    peer: str
    result: str
    goal: str
    met: bool


@dataclass(frozen=True)
class Measured:
    """What an area's `measure` gives: its targets, and tables for places marked in docs/."""

    targets: Sequence[Target]
    tables: Mapping[str, str]


def install(*packages: str, conda_folder: str = "") -> Path:
    """Installs Debian packages, or conda-forge ones into a folder of build/, whose bin it gives."""
    folder = f"build/{conda_folder}"
    call = ["install_from_conda_forge", folder] if conda_folder else ["install_packages"]
    script = 'source tools/packages.sh && "$@" >&2'
    subprocess.run(["bash", "-c", script, "bash", *call, *packages], check=True, cwd=ROOT)
    return ROOT / folder / "bin"
