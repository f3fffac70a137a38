"""Max-Cut beside SDPA, and the graphical model beside glassoFast and huge."""

import csv
import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
from commands import NMC, Array, Measured, Target, Words, install, markdown, time_command, time_nmc
from tables import save

Edges = list[frozenset[str]]

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
LASSO_SAMPLES = 1000
# These leave about 1.5% of the pairs as edges; at 10,000 variables fewer, to spare the peer.
PENALTIES = {500: 0.092, 2000: 0.078, 10000: 0.115}
MOST_INVERTED = 2000
SEEDS = (1, 2, 3)
F1_FLOORS = {0: 0.93, 0.5: 0.85, 1: 0.74}

GLASSOFAST = """
a <- commandArgs(TRUE); n <- as.integer(a[2])
s <- matrix(readBin(a[1], "double", n * n), n)
penalty <- matrix(as.numeric(a[3]), n, n); diag(penalty) <- 0
run <- function() system.time(fit <<- glassoFast::glassoFast(s, penalty))[["elapsed"]]
cat(min(replicate(if (n > 2000) 1 else 3, run())))
if (n <= 2000) writeBin(c(fit$wi), a[1])
"""
# Prints a line for huge's own choice, then one for each penalty of its path, strongest edge first.
HUGE = """
x <- huge::huge.npn(as.matrix(read.csv(commandArgs(TRUE), check.names = FALSE)), verbose = FALSE)
fit <- huge::huge(x, method = "glasso", nlambda = 30, verbose = FALSE)
for (theta in c(list(huge::huge.select(fit, "ebic", verbose = FALSE)$opt.icov), fit$icov)) {
  partial <- abs(cov2cor(as.matrix(theta)))
  at <- which(upper.tri(partial) & partial > 0, arr.ind = TRUE)
  at <- at[order(-partial[at]), , drop = FALSE]
  cat(paste(colnames(x)[at[, 1]], colnames(x)[at[, 2]], sep = ","), sep = "\\t"); cat("\\n")
}
"""


def output_of(words: Words) -> str:
    environment = {**os.environ, **ONE_THREAD}
    return subprocess.check_output(words, env=environment, text=True, stderr=subprocess.DEVNULL)


def facts(output: Path) -> dict[str, float]:
    summary: dict[str, float] = json.loads((output / "summary.json").read_text())
    return summary


def solve_with_sdpa(graph: Path, folder: Path) -> tuple[float, float]:
    """The seconds that SDPA takes with its default settings, and the relaxation's optimum."""
    n = int(graph.read_text().split()[0])
    degrees = np.zeros(n + 1)
    lines = [str(n), "1", str(n), " ".join(["1"] * n)]
    for i, j, weight in np.loadtxt(graph, skiprows=1, dtype=int):
        lines.append(f"0 1 {min(i, j)} {max(i, j)} {-weight / 4}")
        degrees[[i, j]] += weight
    lines += [f"0 1 {i} {i} {degrees[i] / 4}\n{i} 1 {i} {i} 1" for i in range(1, n + 1)]
    (folder / "cut.dat-s").write_text("\n".join(lines) + "\n")
    # Its defaults, but for printing three matrices.
    settings = "100 1e-7 1e2 2 -1e5 1e5 0.1 0.2 0.9 1e-7 NOPRINT NOPRINT NOPRINT %+10.16e"
    (folder / "param").write_text("".join(f"{word} #\n" for word in settings.split()))
    files: Words = ["-ds", folder / "cut.dat-s", "-o", folder / "cut.out", "-p", folder / "param"]
    start = time.perf_counter()
    log = output_of(["sdpa", *files, "-numThreads", "1"])
    return time.perf_counter() - start, float(re.findall(r"objValPrimal *= *(\S+)", log)[-1])


def time_relaxation(gset: Path, folder: Path) -> list[Target]:
    seconds, optimum = solve_with_sdpa(gset / "G22.txt", folder)
    output = folder / "out"
    words: Words = ["maxcut", gset / "G22.txt", "--effort", "0", "--no-report"]
    alone = time_nmc([*words, "--no-proof"], output).seconds
    error = abs(facts(output)["relaxation"] / optimum - 1)
    proved = time_nmc(words, output).seconds
    gap = facts(output)["upper_bound"] / optimum - 1
    large = time_nmc(["maxcut", gset / "G81.txt"], output).seconds
    large_gap = facts(output)["upper_bound"] / facts(output)["relaxation"] - 1
    peer = f"SDPA {seconds:.1f} s"
    return [
        Target(
            "Relaxation of G22, whole command",
            f"{alone * 1000:.0f} ms, within {error:.0e}",
            peer,
            f"{seconds / alone:,.0f} × as fast",
            "≥ 1,000, within 1e-5",
            seconds / alone >= 1000 and error <= 1e-5,
        ),
        Target(
            "… with a proved bound",
            f"{proved * 1000:.0f} ms, within {gap:.0e}",
            peer,
            f"{seconds / proved:,.0f} × as fast",
            "a true bound",
            gap >= -1e-7,
        ),
        Target(
            "G81: relaxation, bound and cut",
            f"{large:.1f} s",
            "",
            f"bound within {large_gap:.0e}",
            "≤ 10 s",
            large <= 10 and large_gap < 1e-3,
        ),
    ]


def measure_cuts(gset: Path, output: Path) -> tuple[Target, str]:
    rows = []
    shares = []
    for known in csv.DictReader((gset / "reference.csv").read_text().splitlines()):
        seconds = time_nmc(["maxcut", gset / f"{known['instance']}.txt"], output).seconds
        found = facts(output)
        shares.append(found["cut"] / float(known["best_cut"]))
        figures = [found["nodes"], found["edges"], found["cut"], float(known["best_cut"])]
        last = [f"{shares[-1]:.2%}", f"{found['upper_bound']:,.2f}", f"{seconds:.2f}"]
        rows.append([known["instance"], *(f"{figure:,.0f}" for figure in figures), *last])
    mean = float(np.mean(shares))
    target = Target(
        f"Default cuts of {len(shares)} Gset graphs",
        f"{mean:.2%}, at worst {min(shares):.2%}",
        "best known cuts",
        f"at most {max(float(row[-1]) for row in rows):.1f} s each",
        "≥ 99.3%, 98.5%",
        mean >= 0.993 and min(shares) >= 0.985,
    )
    header = ["Graph", "Nodes", "Edges", "Cut", "Best known", "Share", "Bound", "Seconds"]
    return target, markdown(header, rows)


def branching(samples: int, variables: int) -> Array:
    """Each variable leans on one of the five before it, and every other one on a second."""
    random = np.random.default_rng(5)
    rows = random.normal(size=(variables, samples))
    for j in range(1, variables):
        rows[j] += random.choice([-0.6, 0.6]) * rows[random.integers(max(0, j - 5), j)]
        rows[j] += j % 2 * random.choice([-0.6, 0.6]) * rows[random.integers(j)]
        rows[j] /= rows[j].std()
    return np.ascontiguousarray(rows.T)


def violation(precision: Array, correlations: Array, penalty: float) -> float:
    gradient = np.linalg.inv(precision) - correlations
    excess = np.where(
        precision, abs(gradient - penalty * np.sign(precision)), abs(gradient) - penalty
    )
    np.fill_diagonal(excess, abs(gradient.diagonal()))
    return float(excess.max())


def time_lasso(variables: int, folder: Path, rscript: Path) -> tuple[Target, list[str]]:
    """nmc's time includes reading and correlating the samples; glassoFast's is its call alone."""
    penalty = PENALTIES[variables]
    values = branching(LASSO_SAMPLES, variables)
    correlations = np.corrcoef(values, rowvar=False)
    correlations.tofile(matrix := folder / "matrix")
    theirs = float(output_of([rscript, "-e", GLASSOFAST, matrix, str(variables), str(penalty)]))
    steps = (
        f"nmcread location={save(folder, values)} threads=1 ! "
        f"nmcgraphical penalty={penalty} threads=1 ! nmcwrite threads=1 location={folder}/lasso.tsv"
    )
    ours = time_command([NMC, "launch", steps, "--quiet"], folder / "out", ONE_THREAD).seconds
    edges = len((folder / "lasso.tsv").read_text().splitlines()) - 1
    errors = []
    if variables <= MOST_INVERTED:
        output_of([NMC, "launch", f"{steps} part=precision"])
        precision = np.loadtxt(folder / "lasso.tsv", skiprows=1, usecols=range(1, variables + 1))
        peer = np.fromfile(matrix).reshape(variables, variables)
        errors = [violation(theta, correlations, penalty) for theta in (precision, peer)]
    shown = [f"{error:.0e}" for error in errors] or ["not inverted"] * 2
    density = f"{2 * edges / variables / (variables - 1):.1%}"
    target = Target(
        f"Graphical lasso, {variables:,} variables, density {density}",
        f"{ours:.2f} s, violation {shown[0]}",
        f"glassoFast {theirs:.2f} s, violation {shown[1]}",
        f"{theirs / ours:.1f} × as fast",
        "≥ 2, under 1e-5",
        theirs / ours >= 2 and all(error < 1e-5 for error in errors[:1]),
    )
    times = [f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"]
    return target, [f"{variables:,}", density, *times, *shown]


def read_edges(path: Path, by_p: bool = False) -> Edges:
    delimiter = "," if path.suffix == ".csv" else "\t"
    header, *rows = csv.reader(path.read_text().splitlines(), delimiter=delimiter)
    if by_p:
        rows.sort(key=lambda row: float(row[header.index("p")]))
    return [frozenset(row[:2]) for row in rows]


def infer(words: Words, output: Path, by_p: bool = False) -> Edges:
    output_of([NMC, *words, "-o", output, "--threads", "1", "--no-report"])
    return read_edges(output / "edges.tsv", by_p)


def f1(found: Edges, truth: set[frozenset[str]]) -> float:
    return 2 * len(truth.intersection(found)) / (len(found) + len(truth))


def average_precision(found: Edges, truth: set[frozenset[str]]) -> float:
    hits = np.array([edge in truth for edge in found], dtype=bool)
    return float((hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / len(truth))


def compare(table: Path, gold: Path, output: Path) -> list[float]:
    """F1 of nmc, the paper's route given the true count, huge, and huge at its best; then average
    precision of nmc and huge."""
    truth = set(read_edges(gold))
    lines = output_of(["Rscript", "-e", HUGE, table]).splitlines()
    huge = [[frozenset(pair.split(",")) for pair in line.split("\t") if pair] for line in lines]
    try:
        paper = f1(infer(["graphical-paper", table], output)[: len(truth)], truth)
    except subprocess.CalledProcessError:  # It needs more samples than variables.
        paper = np.nan
    return [
        f1(infer(["graphical", table], output), truth),
        paper,
        f1(huge[0], truth),
        max(f1(edges, truth) for edges in huge),
        average_precision(infer(["graphical", table, "--fdr", "1"], output, by_p=True), truth),
        max(average_precision(edges, truth) for edges in huge),
    ]


def simulate(share: float, seed: int, folder: Path) -> tuple[Path, Path]:
    source = f"nmctestsrc model=gaussian samples=500 variables=100 non-monotone={share} seed={seed}"
    paths = folder / "table.csv", folder / "truth.csv"
    for kind, path in zip(("table", "graph"), paths, strict=True):
        output_of([NMC, "launch", f"{source} type={kind} ! nmcwrite location={path}"])
    return paths


def measure_recovery(folder: Path, data: Path | None) -> tuple[list[Target], str]:
    output = folder / "out"
    targets = []
    scores = {}
    for share, floor in F1_FLOORS.items():
        job = f"{share:.0%} of links non-monotone"
        mean = np.mean([compare(*simulate(share, seed, folder), output) for seed in SEEDS], axis=0)
        scores[job] = list(mean)
        ours, best = float(mean[0]), float(mean[3])
        peer = f"huge at its best penalty {best:.2f}"
        result = f"{ours - best:+.2f}"
        targets.append(
            Target(f"F1, {job}", f"{ours:.2f}", peer, result, f"≥ {floor}", ours >= floor)
        )
    if data:
        sachs = data / "sachs"
        scores["Sachs"] = compare(sachs / "sachs.csv", sachs / "consensus_edges.csv", output)
        for k in (1, 2, 3):
            stem = data / f"dream4/net{k}"
            files = Path(f"{stem}_expression.csv"), Path(f"{stem}_gold.csv")
            scores[f"DREAM4, network {k}"] = compare(*files, output)
    header = ["Data", "F1: nmc", "paper", "huge", "huge, best", "AP: nmc", "huge, best"]
    rows = [
        [name, *("–" if np.isnan(score) else f"{score:.2f}" for score in row)]
        for name, row in scores.items()
    ]
    return targets, markdown(header, rows)


def measure(folder: Path, data: Path | None) -> Measured:
    install("sdpa", "r-cran-huge")
    rscript = install("r-glassofast", conda_folder="glassofast") / "Rscript"
    targets = []
    tables = {}
    if data:
        targets += time_relaxation(data / "gset", folder)
        cuts, tables["gset"] = measure_cuts(data / "gset", folder / "out")
        targets.append(cuts)
    lassos = {variables: time_lasso(variables, folder, rscript) for variables in PENALTIES}
    header = [
        "Variables",
        "Density",
        "nmc, s",
        "glassoFast, s",
        "Ratio",
        "Violation: nmc",
        "glassoFast",
    ]
    tables["lasso"] = markdown(header, [row for _, row in lassos.values()])
    recovery, tables["recovery"] = measure_recovery(folder, data)
    return Measured([*targets, lassos[2000][0], *recovery], tables)
