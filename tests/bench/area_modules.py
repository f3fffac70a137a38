"""nmc modules beside WGCNA, and the worked example on the kidney and breast cohorts."""

import csv
import subprocess
from pathlib import Path

import numpy as np
from commands import NMC, Measured, Target, Words, install, markdown, time_nmc

COHORTS = {"Kidney": "tcga_kirc", "Breast": "tcga_brca"}
LEVEL = 0.05
# Reading the table and loading the packages are not timed.
WGCNA = """
suppressMessages(library(WGCNA))
x <- as.matrix(read.csv(commandArgs(TRUE)[1], row.names = 1))
cat(system.time(blockwiseModules(x, nThreads = 1, verbose = 0))[["elapsed"]])
"""


def planted_table(path: Path) -> Path:
    """Stands in for the breast cohort, with its shape."""
    random = np.random.default_rng(1)
    values = np.repeat(random.normal(size=(956, 19)), 82, axis=1) + random.normal(size=(956, 1558))
    header = ",".join(["sample", *(f"g{j}" for j in range(1558))])
    np.savetxt(path, np.c_[np.arange(956), values], "%.5g", ",", header=header, comments="")
    return path


def beside_wgcna(table: Path, extras: Words, name: str, folder: Path) -> Target:
    ours = time_nmc(["modules", table, *extras], folder / "timed").seconds
    words: Words = ["env", "OPENBLAS_NUM_THREADS=1", "Rscript", "-e", WGCNA, table]
    theirs = float(subprocess.check_output(words, cwd=folder).split()[-1])
    return Target(
        f"`nmc modules` on {name}, from the file to the report",
        f"{ours:.2f} s",
        f"WGCNA `blockwiseModules`: {theirs:.1f} s",
        f"{theirs / ours:.1f}× as fast",
        "2×",
        theirs >= 2 * ours,
    )


def run(words: Words, output: Path) -> Path:
    subprocess.run([NMC, *words, "-o", output, "--quiet"], check=True)
    return output


def by_module(path: Path) -> dict[str, dict[str, str]]:
    """The first row of each module."""
    with path.open() as file:
        return {row["module"]: row for row in [*csv.DictReader(file, delimiter="\t")][::-1]}


def outcomes(cohort: Path) -> Words:
    return ["--survival", cohort / "survival.csv", "--covariates", "age"]


def hazard(test: dict[str, str]) -> str:
    text = f"{float(test['hazard_ratio']):.2f} ({float(test['q']):.1g})"
    return f"**{text}**" if float(test["q"]) <= LEVEL else text


def describe(name: str, data: Path, folder: Path) -> list[list[str]]:
    own = data / COHORTS[name]
    other = next(data / cohort for key, cohort in COHORTS.items() if key != name)
    search: Words = ["modules", own / "expression.csv.gz"]
    sets: Words = ["--pathways", data / "pathways/hallmark_v7.0.gmt"]
    found = run([*search, *outcomes(own), *sets], folder / "found")
    ranked = run([*search, "--linear", "spearman"], folder / "ranked")
    carry: Words = ["apply", found / "model.json", other / "expression.csv.gz"]
    carried = run([*carry, *outcomes(other)], folder / "carried")
    tests, pathways = by_module(found / "survival.tsv"), by_module(found / "enrichment.tsv")
    by_ranks, elsewhere = by_module(ranked / "overview.tsv"), by_module(carried / "survival.tsv")
    return [
        [
            f"{name} {module}",
            row["size"],
            row["hubs"],
            pathways.get(module, {}).get("pathway", "").removeprefix("HALLMARK_").lower(),
            f"{float(row['non_monotone']):.0%}",
            f"{float(row['linear_overlap']):.2f}" + (" †" if row["nonlinear"] == "TRUE" else ""),
            f"{float(by_ranks[module]['linear_overlap']):.2f}",
            hazard(tests[module]),
            hazard(elsewhere[module]),
        ]
        for module, row in reversed(by_module(found / "overview.tsv").items())
    ]


def measure(folder: Path, data: Path | None) -> Measured:
    install("r-cran-wgcna", "time")
    if data is None:
        table = planted_table(folder / "planted.csv")
        return Measured([beside_wgcna(table, [], "956 × 1,558 planted", folder)], {})
    data = data.resolve()
    breast = data / COHORTS["Breast"]
    target = beside_wgcna(breast / "expression.csv.gz", outcomes(breast), "TCGA breast", folder)
    header = ["Module", "Genes", "Hubs", "First hallmark", "Non-monotone", "Pearson overlap"]
    header += ["Spearman overlap", "Hazard ratio (q)", "In the other cohort"]
    rows = [row for name in COHORTS for row in describe(name, data, folder)]
    return Measured([target], {"cohorts": markdown(header, rows)})
