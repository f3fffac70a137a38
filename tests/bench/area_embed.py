"""What the ways into nmc cost beside the C call, and how fast the command starts."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from commands import NMC, ROOT, Measured, Target, Words, install, markdown

BUILD = ROOT / "build"
ENVIRONMENT = {
    **os.environ,
    "PKG_CONFIG_PATH": f"{BUILD}/meson-uninstalled",
    "LD_LIBRARY_PATH": f"{BUILD}/lib:{BUILD}/plugins",
    "PYTHONPATH": f"{BUILD}/python",
    "OPENBLAS_NUM_THREADS": "1",
}
SHAPES = {"large": (1000, 10000), "small": (200, 20)}
ROUNDS = 5
PYTHON = """
import sys, time, nmc, numpy, pandas
frame = pandas.DataFrame(numpy.fromfile(sys.argv[1]).reshape(int(sys.argv[3]), -1).T)
for _ in range(int(sys.argv[4])):
    start = time.perf_counter()
    edges = nmc.pairs(frame, threads=1).edges
    print(time.perf_counter() - start, len(edges))
"""


def build_program(name: str, folder: Path) -> Path:
    """Compiles a C file of this folder against the build, as a user's program would be."""
    script = 'cc -O2 "$0" -o "$1" $(pkg-config --cflags --libs nmcgst-1.0)'
    words: Words = ["sh", "-c", script, ROOT / f"tests/bench/{name}.c", folder / name]
    subprocess.run(words, check=True, env=ENVIRONMENT)
    return folder / name


def time_routes(folder: Path, rows: int, columns: int, repeats: int) -> dict[str, float]:
    """Each route's best time from a table in memory to its edges. The routes take turns."""
    cells = np.random.default_rng(1).normal(size=(columns, rows))
    cells[1::2] += cells[0::2] ** 2
    cells.tofile(folder / "cells")
    arguments: Words = [folder / "cells", str(rows), str(columns), str(repeats)]
    routes: dict[str, Words] = {
        "C call": [folder / "routes", *arguments, "call"],
        "Pipeline": [folder / "routes", *arguments, "pipeline"],
        "Python": [sys.executable, "-c", PYTHON, *arguments],
    }
    best = dict.fromkeys(routes, float("inf"))
    counts = set()
    for _ in range(ROUNDS):
        for name, words in routes.items():
            for line in subprocess.check_output(words, env=ENVIRONMENT).splitlines():
                best[name] = min(best[name], float(line.split()[0]))
                counts.add(line.split()[1])
    if len(counts) != 1:
        raise RuntimeError(f"the routes found different numbers of edges: {counts}")
    return best


def time_start(folder: Path) -> float:
    words: Words = [NMC, "pairs", ROOT / "pipelines/penguins.csv", "-o", folder / "out", "--quiet"]
    times = []
    for _ in range(21):
        start = time.perf_counter()
        subprocess.run(words, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(folder: Path, data: Path | None) -> Measured:
    install("python3-gi", "python3-pandas", "gstreamer1.0-plugins-base")
    build_program("routes", folder)
    large = time_routes(folder, *SHAPES["large"], repeats=1)
    small = time_routes(folder, *SHAPES["small"], repeats=10)
    targets = []
    for name in ["Python", "Pipeline"]:
        extra = large[name] / large["C call"] - 1
        job = f"{name} route, all pairs of 10,000 × 1,000"
        ours, peer = f"{large[name]:.3f} s", f"C call {large['C call']:.3f} s"
        targets.append(Target(job, ours, peer, f"{extra:+.1%}", "≤ +5%", extra <= 0.05))
    start = time_start(folder) * 1000
    shown = f"{start:.0f} ms"
    targets.append(
        Target("`nmc pairs` on the penguins", shown, "none", shown, "< 50 ms", start < 50)
    )
    rows = [[name, f"{seconds * 1000:.2f} ms"] for name, seconds in small.items()]
    return Measured(targets, {"routes": markdown(["Route", "20 variables × 200 samples"], rows)})
