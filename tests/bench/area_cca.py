"""CCA beside R's PMA and cancor: speed with the data in memory, and what each one finds."""

import importlib
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
from commands import REPEATS, ROOT, Array, Measured, Target, Words, install, markdown, time_nmc

L1 = 0.3
COMPONENTS = 3
PLANTED_TABLES = 10

# Each peer reads x and y, and prints its best time and then its figures.
R_START = """
options(warn = -1)
words <- commandArgs(TRUE)
read <- function(path) matrix(readBin(path, "double", file.size(path) / 8), as.integer(words[3]))
x <- read(words[1]); y <- read(words[2]); set.seed(1)
best <- function(job, n) min(replicate(n, system.time(found <<- job())[["elapsed"]]))
show <- function(...) cat(format(c(...), digits = 12))
"""
R_CANCOR = f"show(best(function() cancor(x, y), {REPEATS}), found$cor[1:{COMPONENTS}])"
R_PMA = f"""
sparse <- function()
  PMA::CCA(x, y, penaltyx = {L1}, penaltyz = {L1}, K = {COMPONENTS}, trace = FALSE)
show(best(sparse, 2), found$d / (nrow(x) - 1))
"""
R_PMA_TUNED = f"""
tuned <- function() {{
  chosen <- PMA::CCA.permute(x, y, trace = FALSE)
  PMA::CCA(x, y, penaltyx = chosen$bestpenaltyx, penaltyz = chosen$bestpenaltyz, K = {COMPONENTS},
           trace = FALSE)
}}
show(best(tuned, 1), found$u, found$v)
"""


def load_nmc() -> ModuleType:
    sys.path.insert(0, str(ROOT / "build/python"))
    return importlib.import_module("nmc")


def run_r(rscript: Path | str, script: str, x: Array, y: Array, folder: Path) -> Array:
    x.T.tofile(folder / "x")
    y.T.tofile(folder / "y")
    (folder / "peer.R").write_text(R_START + script)
    words: Words = [rscript, folder / "peer.R", folder / "x", folder / "y", str(len(x))]
    one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return np.array(subprocess.check_output(words, env=one_thread).split(), dtype=np.float64)


def best_time(job: Callable[[int], Array], folds: int) -> float:
    return min(timeit.repeat(lambda: job(folds), repeat=2 * REPEATS, number=1))


def shared_factors(samples: int, p: int, q: int) -> tuple[Array, Array]:
    """Normal noise, and three factors that each reach a twentieth of both tables' variables."""
    random = np.random.default_rng(1)
    factors = random.normal(size=(samples, COMPONENTS)) * [0.6, 0.5, 0.4]
    x, y = (random.normal(size=(width, samples)).T for width in (p, q))
    for table in x, y:
        block = table.shape[1] // 20
        table[:, : COMPONENTS * block] += np.repeat(factors, block, axis=1)
    return x, y


def race(
    name: str, job: Callable[[int], Array], peer: str, seconds: float, goal: int
) -> list[Target]:
    """The peer's own job, which has no cross-validation, and then nmc's default."""
    targets = []
    for label, folds, aim in (name, 0, goal), (f"{name}, plus held-out figures", 5, min(goal, 5)):
        ours = best_time(job, folds)
        times = f"{ours:.3f} s", f"{peer} {seconds:.2f} s", f"{seconds / ours:.1f}×"
        targets.append(Target(label, *times, f"{aim}×", bool(seconds >= aim * ours)))
    return targets


def sparse_speed(nmc: ModuleType, rscript: Path, folder: Path) -> list[Target]:
    x, y = shared_factors(500, 20_000, 2_000)
    tables = nmc.table(x), nmc.table(y)

    def job(folds: int) -> Array:
        fit = nmc.scca(*tables, l1_x=L1, l1_y=L1, components=COMPONENTS, folds=folds, threads=1)
        return np.asarray(fit.components.objective)

    seconds, *objectives = run_r(rscript, R_PMA, x, y, folder)
    ours, theirs = job(0).sum(), sum(objectives)
    return [
        *race("Sparse CCA, 500 × (20,000 + 2,000)", job, "PMA", seconds, 25),
        Target(
            "Its objective, summed over three components",
            f"{ours:.4f}",
            f"PMA {theirs:.4f}",
            f"{ours / theirs:.5f}×",
            "1×, to five digits",
            bool(ours >= theirs * (1 - 1e-5)),
        ),
    ]


def classical_speed(nmc: ModuleType, folder: Path) -> list[Target]:
    x, y = shared_factors(10_000, 200, 200)
    tables = nmc.table(x), nmc.table(y)

    def job(folds: int) -> Array:
        fit = nmc.cca(*tables, components=COMPONENTS, folds=folds, threads=1)
        return np.asarray(fit.components.correlation)

    seconds, *correlations = run_r("Rscript", R_CANCOR, x, y, folder)
    np.testing.assert_allclose(job(0), correlations, atol=1e-9)
    return race("Classical CCA, 10,000 × (200 + 200)", job, "cancor", seconds, 5)


def planted_cosines(nmc: ModuleType, seed: int) -> list[float]:
    """Fifty pathways of twenty genes, each a ring with chords; three follow a factor of Y."""
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(100, 1000)), random.normal(size=(100, 100))
    factor = random.normal(size=(100, 1))
    truth = np.zeros((50, 20))
    for pathway in random.choice(50, 3, replace=False):
        truth[pathway] = random.choice([-1, 1]) * random.normal(1, 0.2, 20)
    x += 0.22 * factor * truth.ravel()
    y[:, :10] += 0.8 * factor
    sets = {f"P{k}": [f"g{k}.{i}" for i in range(20)] for k in range(50)}
    edges = [
        (genes[i], genes[i - gap])
        for genes in sets.values()
        for i in range(20)
        for gap in range(1, 10)
        if gap == 1 or random.random() < 0.2
    ]
    table = nmc.table(x, [gene for genes in sets.values() for gene in genes])
    forms = [
        {"penalty": penalty, "pathways": sets, "graph": edges} for penalty in ("group", "quadratic")
    ]
    fits = [nmc.scca(table, y, components=1, folds=0, threads=1, **form) for form in [*forms, {}]]
    found = np.array([fit.x_weights.component1 for fit in fits])
    return list(abs(found @ truth.ravel()) / np.linalg.norm(truth))


def recovery(nmc: ModuleType) -> Target:
    group, quadratic, plain = np.mean([planted_cosines(nmc, s) for s in range(PLANTED_TABLES)], 0)
    peer = f"quadratic {quadratic:.2f}, sparse {plain:.2f}"
    job = "Planted pathways, cosine to the true weights"
    return Target(job, f"{group:.2f}", peer, f"{group:.2f}", "0.85", bool(group >= 0.85))


def held_out_row(name: str, seconds: float, scores: list[Array], u: Array, v: Array) -> list[str]:
    correlations = [np.corrcoef(scores[0][:, k], scores[1][:, k])[0, 1] for k in range(COMPONENTS)]
    sizes = f"{np.count_nonzero(u[:, 0])} + {np.count_nonzero(v[:, 0])}"
    return [name, *(f"{r:.2f}" for r in correlations), sizes, f"{seconds:.1f}"]


def tumours(nmc: ModuleType, rscript: Path, folder: Path, data: Path) -> tuple[Target, str]:
    files = [data / "tcga_brca" / name for name in ("expression.csv.gz", "cnv.csv.gz")]
    sets, graph = data / "pathways/reactome.gmt", data / "pathways/string_v11.5_edges.tsv.gz"
    words: Words = ["scca", *files, "--pathways", sets, "--graph", graph]
    whole = time_nmc(words, folder / "out").seconds
    job = "Breast tumours with Reactome and STRING, the whole command"
    target = Target(job, f"{whole:.1f} s", "", f"{whole:.1f} s", "60 s", whole < 60)

    x, y = (nmc.read(path).to_pandas() for path in files)
    test = np.arange(len(x)) % 3 == 0
    x = x.loc[:, x[~test].nunique() > 1]  # PMA fails on a constant column
    train, new = ([frame[rows] for frame in (x, y.loc[x.index])] for rows in (~test, test))
    seconds, *weights = run_r(rscript, R_PMA_TUNED, train[0].values, train[1].values, folder)
    u, v = (part.reshape(COMPONENTS, -1).T for part in np.split(weights, [COMPONENTS * x.shape[1]]))
    standard = [((b - a.mean()) / a.std()).values for a, b in zip(train, new, strict=True)]
    rows = [held_out_row("PMA", seconds, [standard[0] @ u, standard[1] @ v], u, v)]
    forms: dict[str, dict[str, object]] = {
        "`scca`": {},
        "`scca --transform nmc`": {"transform": "nmc"},
        "`scca --graph`": {"graph": graph},
        "`scca --graph --pathways`": {"graph": graph, "pathways": sets},
    }
    for name, form in forms.items():
        start = time.perf_counter()
        fit = nmc.scca(*train, components=COMPONENTS, folds=0, threads=1, **form)
        seconds = time.perf_counter() - start
        scores = [
            nmc.apply(fit.model, table, view=view)[f"{view}_scores"].values
            for view, table in zip("xy", new, strict=True)
        ]
        rows.append(held_out_row(name, seconds, scores, fit.x_weights.values, fit.y_weights.values))
    header = ["Method", "Component 1", "2", "3", "Variables in the first", "Seconds"]
    return target, markdown(header, rows)


def measure(folder: Path, data: Path | None) -> Measured:
    install("python3-gi", "python3-pandas", "r-base-core")
    rscript = install("r-pma", conda_folder="conda-pma") / "Rscript"
    nmc = load_nmc()
    targets = [*sparse_speed(nmc, rscript, folder), *classical_speed(nmc, folder), recovery(nmc)]
    if not data:
        return Measured(targets, {})
    target, table = tumours(nmc, rscript, folder, data)
    return Measured([*targets, target], {"cca-held-out": table})
