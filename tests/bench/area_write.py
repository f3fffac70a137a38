"""Writing a CSV file, beside data.table's fwrite."""

import subprocess
from pathlib import Path

import numpy as np
from commands import NMC, REPEATS, Array, Measured, Target, Words, install, time_command

FWRITE = f"""
library(data.table); setDTthreads(1)
path <- commandArgs(TRUE)[1]; table <- fread(path)
seconds <- function(i) {{ unlink(path); system.time(fwrite(table, path))[["elapsed"]] }}
cat(min(sapply(1:{REPEATS}, seconds)))
"""


def beside_fwrite(name: str, values: Array, folder: Path) -> Target:
    """nmc's time is that of the whole command, which first reads a .npy file."""
    source, output = folder / "in.npy", folder / "out"
    np.save(source, np.asfortranarray(values))
    text = output / "table.csv"
    pipeline = f"nmcread location={source} ! nmcwrite location={text}"
    words: Words = [NMC, "launch", pipeline, "--quiet", "--threads", "1"]
    ours = time_command(words, output, {}).seconds
    theirs = float(subprocess.check_output(["Rscript", "-e", FWRITE, text]))
    return Target(
        f"Write a {len(values):,} × {values.shape[1]:,} CSV, {name}",
        f"{ours:.2f} s",
        f"data.table `fwrite`: {theirs:.2f} s",
        f"{theirs / ours:.1f}× as fast",
        "0.5×",
        ours <= 2 * theirs,
    )


def measure(folder: Path, data: Path | None) -> Measured:
    install("r-cran-data.table", "time")
    values = np.random.default_rng(1).normal(size=(1000, 20000))
    return Measured(
        [
            beside_fwrite("4 decimals", values.round(4), folder),
            beside_fwrite("every digit (`fwrite` keeps 15)", values.reshape(-1, 20), folder),
        ],
        {},
    )
