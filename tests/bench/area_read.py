"""The speed and memory of reading, beside data.table's fread and numpy.load."""

import gzip
import subprocess
import timeit
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from commands import NMC, REPEATS, Measured, Target, Timing, install, markdown, time_command

DISTINCT_CELLS = 1_000_000
FREAD = f"""
words <- commandArgs(TRUE)
unpack <- list(cmd = paste("gzip -dc", shQuote(words[1])))
input <- if (endsWith(words[1], ".gz")) unpack else words[1]
options <- list(nThread = as.integer(words[2]), showProgress = FALSE)
read <- function() system.time(do.call(data.table::fread, c(input, options)))[["elapsed"]]
cat(min(replicate({REPEATS}, read())))
"""


@dataclass(frozen=True)
class Text:
    rows: int
    columns: int
    form: str = "%.4f"
    suffix: str = ".csv"
    variables_in: str = "columns"

    def write(self, folder: Path) -> Path:
        """Ids all differ. The numbers repeat after a million, too far apart for gzip to see."""
        shape = min(self.rows, DISTINCT_CELLS // self.columns), self.columns
        random = np.random.default_rng(1)
        cells = random.poisson(0.3, shape) if self.form == "%d" else random.normal(size=shape)
        pattern = f",{self.form}" * self.columns + "\n"
        lines = [(pattern % tuple(row)).encode() for row in cells.tolist()]
        path = folder / f"table{self.suffix}"
        with gzip.open(path, "wb", 1) if self.suffix.endswith(".gz") else path.open("wb") as file:
            file.write(f"id{''.join(f',v{j}' for j in range(self.columns))}\n".encode())
            file.writelines(b"s%d%s" % (i, lines[i % len(lines)]) for i in range(self.rows))
        return path


WIDE = Text(1000, 20_000)
TALL = Text(1_000_000, 20)
TEXTS = {
    "1,000 × 20,000 CSV, 4 decimals": WIDE,
    "… 17 digits": Text(1000, 20_000, "%.17g"),
    "… counts, gzip": Text(1000, 20_000, "%d", ".csv.gz"),
    "… variables in rows": Text(20_000, 1000, variables_in="rows"),
    "1,000,000 × 20 CSV, 4 decimals": TALL,
}


def time_reading(path: Path, threads: int = 1, variables_in: str = "auto") -> Timing:
    """The whole command, with its start."""
    step = f"nmcread location={path} threads={threads} variables-in={variables_in} ! fakesink"
    return time_command([NMC, "launch", step, "--quiet"], path.with_name("output"), {})


def time_fread(path: Path, threads: int) -> float:
    """The call alone, without R's start."""
    script = path.with_name("read.R")
    script.write_text(FREAD)
    return float(subprocess.check_output(["Rscript", script, path, str(threads)]))


def time_numpy(path: Path) -> float:
    """Into the layout that nmc makes, with each variable contiguous."""
    return min(timeit.repeat(lambda: np.asfortranarray(np.load(path)), number=1, repeat=REPEATS))


def row(name: str, one: Timing, two: Timing, peer: str, peer_seconds: float) -> list[str]:
    ours = [f"{one.seconds:.2f} s", f"{two.seconds:.2f} s", f"{one.megabytes:.0f} MB"]
    return [name, *ours, peer, f"{peer_seconds / one.seconds:.1f} ×"]


def against_fread(ours: Timing, fread: float) -> list[Target]:
    ratio = ours.seconds / fread
    share = ours.megabytes / (8e-6 * WIDE.rows * WIDE.columns)
    job = "Read a 1,000 × 20,000 CSV"
    time, memory = f"{ours.seconds:.2f} s", f"{ours.megabytes:.0f} MB"
    return [
        Target(job, time, f"`fread` {fread:.2f} s", f"{ratio:.2f} × the time", "≤ 1", ratio <= 1),
        Target("… its memory", memory, "", f"{share:.2f} × the table", "≤ 1.5", share <= 1.5),
    ]


def growth(name: str, whole: Timing, tenth: Text, folder: Path) -> Target:
    start = time_reading(Text(10, 10).write(folder)).seconds
    small = time_reading(tenth.write(folder)).seconds
    ratio = (whole.seconds - start) / (small - start)
    ours, peer = f"{whole.seconds:.2f} s", f"a tenth {small:.3f} s"
    result = f"{ratio:.1f} × the time after the start"
    return Target(f"… ten times the {name}", ours, peer, result, "≤ 13", ratio <= 13)


def measure(folder: Path, data: Path | None) -> Measured:
    install("r-cran-data.table")
    targets = []
    rows = []
    for name, text in TEXTS.items():
        path = text.write(folder)
        one, two = (time_reading(path, threads, text.variables_in) for threads in (1, 2))
        fread = [time_fread(path, threads) for threads in (1, 2)]
        rows.append(row(name, one, two, f"`fread` {fread[0]:.2f} s, {fread[1]:.2f} s", fread[0]))
        if text == WIDE:
            targets += against_fread(one, fread[0])
            targets.append(growth("columns", one, Text(1000, 2000), folder))
        if text == TALL:
            targets.append(growth("rows", one, Text(100_000, 20), folder))
    for text in WIDE, TALL:
        path = folder / "table.npy"
        np.save(path, np.random.default_rng(1).normal(size=(text.rows, text.columns)))
        one, two, numpy = time_reading(path), time_reading(path, 2), time_numpy(path)
        name = f"{text.rows:,} × {text.columns:,} .npy"
        rows.append(row(name, one, two, f"NumPy {numpy:.2f} s", numpy))
    header = ["Input", "One thread", "Two", "Peak memory", "Peer", "As fast, on one"]
    return Measured(targets, {"reading": markdown(header, rows)})
