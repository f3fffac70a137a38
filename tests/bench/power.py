"""How often a test finds each of ten shapes of dependence, at the 5% level."""

import csv
import subprocess
from pathlib import Path

import numpy as np
from commands import NMC, Array, Words, markdown

SAMPLES = 200
TRIALS = 1000
NULL_TRIALS = 20000
LEVEL = 0.05


def draw_shapes(x: Array, random: np.random.Generator) -> dict[str, Array]:
    """For x uniform on (0, 1), each shape plus normal noise of its own strength."""
    side = random.choice([-1.0, 1.0], x.shape)
    centred, third = 2 * x - 1, x - 1 / 3
    curves = {
        "Line": (x, 1.0),
        "Parabola": (centred**2, 0.75),
        "Cubic": (np.polyval([128, -48, -12, 0], third), 6.5),
        "Two waves": (np.sin(2 * np.pi * 2 * x), 1.8),
        "Four waves": (np.sin(2 * np.pi * 4 * x), 1.2),
        "Fourth root": (np.sqrt(np.sqrt(x)), 0.55),
        "Circle": (side * np.sqrt(1 - centred**2), 0.45),
        "Step": (np.heaviside(centred, 0), 1.7),
        "Cross": (side * centred / 2, 0.28),
        "Fan": (random.normal(0, x), 0.55),
    }
    return {name: random.normal(curve, noise) for name, (curve, noise) in curves.items()}


def nmc_rejects(x: Array, y: Array, options: Words, folder: Path) -> float:
    """The share of column pairs whose own p is below the level."""
    count = x.shape[1]
    table, graph, output = folder / "table.npy", folder / "graph.csv", folder / "out"
    np.save(table, np.hstack([x, y]))
    graph.write_text("".join(f"V{j + 1},V{count + j + 1}\n" for j in range(count)))
    words: Words = [NMC, "pairs", table, "--graph", graph, "--fdr", "1", "-q", "-o", output]
    subprocess.run(words + options, check=True)
    with (output / "edges.tsv").open() as edges:
        return sum(float(row["p"]) < LEVEL for row in csv.DictReader(edges, delimiter="\t")) / count


def pearson(x: Array, y: Array) -> float:
    return float(abs(np.corrcoef(x, y)[0, 1]))


def distance_correlation(x: Array, y: Array) -> float:
    def centre(values: Array) -> Array:
        distances: Array = np.abs(values[:, None] - values)
        distances -= distances.mean(0)
        distances -= distances.mean(1)[:, None]
        distances /= np.linalg.norm(distances)
        return distances

    return float(np.vdot(centre(x), centre(y)))


def peers_reject(x: Array, y: Array) -> list[float]:
    """Each peer's threshold comes from the same columns, wrongly paired."""
    shares = []
    for measure in (distance_correlation, pearson):
        found = np.array([measure(x[:, j], y[:, j]) for j in range(TRIALS)])
        null = [measure(x[:, j], y[:, j - shift]) for shift in (1, 2) for j in range(TRIALS)]
        shares.append(float(np.mean(found > np.quantile(null, 1 - LEVEL))))
    return shares


def power(folder: Path) -> tuple[float, str]:
    random = np.random.default_rng(3)
    bases: list[Words] = [[], ["--basis", "bins"]]
    x = random.random((SAMPLES, TRIALS))
    shares = {
        name: [nmc_rejects(x, y, options, folder) for options in bases] + peers_reject(x, y)
        for name, y in draw_shapes(x, random).items()
    }
    shares["**Mean**"] = list(np.mean(list(shares.values()), axis=0))
    rows = [[name, *(f"{share:.2f}" for share in row)] for name, row in shares.items()]
    a, b = random.random((2, SAMPLES, NULL_TRIALS))
    levels = [f"{nmc_rejects(a, b, options, folder):.3f}" for options in bases]
    rows.append(["Independent (the true level)", *levels, "", ""])
    header = ["Shape", "nmc", "nmc, 10 bins", "Distance correlation", "Pearson"]
    return shares["**Mean**"][0], markdown(header, rows)
