"""Every analysis from file to report: on tables of many kinds, and through each interface."""

import configparser
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from area_embed import ENVIRONMENT, build_program
from commands import NMC, ROOT, Array, Measured, Words, install, markdown
from tables import modular

Files = Mapping[str, Path]

ONE_TABLE = ["pairs", "network", "apply", "solve", "graphical", "modules"]
PYTHON = """
import sys, time, nmc, pandas
start = time.perf_counter()
getattr(nmc, sys.argv[1])(*sys.argv[3:], output=sys.argv[2], threads=1)
print(time.perf_counter() - start)
"""


def draw_tables() -> dict[str, Array]:
    """Groups of ten related variables, in several forms."""
    random = np.random.default_rng(5)
    plain = modular(1000, 2000)
    rates = np.exp(0.6 * modular(5000, 2000).clip(-4, 4) - 3.2 + random.normal(size=2000))
    ranks = modular(5000, 500).argsort(0).argsort(0)
    return {
        "Tiny, 20 × 100": modular(100, 20),
        "Wide, 10,000 × 100": modular(100, 10000),
        "Tall, 50 × 1,000,000": modular(1000000, 50),
        "Sparse counts, 2,000 × 5,000": random.poisson(rates).astype(float),
        "Categories, 500 × 5,000": (ranks * random.integers(2, 20, 500) // 5000).astype(float),
        "10% missing, 2,000 × 1,000": np.where(random.random(plain.shape) < 0.1, np.nan, plain),
        "Every pair significant, 1,500 × 1,000": random.normal(size=(1000, 1500)) + plain[:, :1],
    }


def store(path: Path, values: Array, labels: bool) -> Path:
    if not labels:
        np.save(path := path.with_suffix(".npy"), values)
        return path
    header = ",".join(f"v{j}" for j in range(values.shape[1]))
    np.savetxt(path := path.with_suffix(".csv"), values, "k%d", ",", header=header, comments="")
    return path


def list_jobs(folder: Path, values: Array, labels: bool = False) -> dict[str, Files]:
    """Each command's arguments, by name. `apply` uses the model of the `network` before it."""
    table = store(folder / "table", values, labels)
    jobs: dict[str, Files] = {name: {"table": table} for name in ONE_TABLE}
    jobs["apply"] = {"model": folder / "network/model.json", "table": table}
    x, y = (store(folder / name, values[:, i::2], labels) for i, name in enumerate("xy"))
    jobs["scca"] = {"x": x, "y": y}
    return jobs


def seconds(words: Words, simd: str = "") -> float:
    start = time.perf_counter()
    environment = {**ENVIRONMENT, "NMC_SIMD": simd, "GST_PLUGIN_PATH": f"{ROOT}/build/plugins"}
    subprocess.run(words, check=True, env=environment, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def by_launcher(name: str, files: Files, output: Path) -> Words:
    return [NMC, name, *files.values(), "-o", output, "--threads", "1", "--quiet"]


def by_stock_tool(name: str, files: Files, output: Path) -> Words:
    recipe = configparser.ConfigParser(interpolation=None)
    recipe.read(ROOT / f"pipelines/{name}.pipeline")
    text = recipe["Pipeline"]["Description"].replace("nmc-results", str(output))
    for argument, path in files.items():
        element = recipe["Arguments"][argument].split(".")[0]
        text = text.replace(f"name={element} ", f"name={element} location={path} ")
    return ["gst-launch-1.0", "-q", *re.sub(r"(?<!\S)(nmc[a-z]+) ", r"\1 threads=1 ", text).split()]


def kinds_of_table(folder: Path) -> str:
    rows = []
    for kind, values in draw_tables().items():
        labels = kind.startswith("Categories")
        jobs = list_jobs(folder, values, labels)
        row = [kind]
        for name, files in jobs.items():
            words = by_launcher(name, files, folder / name)
            words += ["--transform", "nmc"] if labels and name == "scca" else []
            row.append(" / ".join(f"{seconds(words, simd):.2f}" for simd in ("", "avx2")))
        rows.append(row)
    return markdown(["Variables × samples", *(f"`{name}`" for name in jobs)], rows)


def interfaces(folder: Path) -> str:
    program = build_program("method", folder)
    values = modular(1000, 1000)
    jobs = list_jobs(folder, values)
    jobs["cca"] = {
        name: store(folder / f"few-{name}", values[:, i:400:2], False)
        for i, name in enumerate("xy")
    }
    square = np.corrcoef(values, rowvar=False)
    jobs["gaussian"] = {"correlations": store(folder / "square", square[:300, :300], False)}
    jobs["maxcut"] = {
        "graph": store(folder / "graph", np.where(abs(square) > 0.07, square, 0), False)
    }
    jobs["contingency"] = {"table": store(folder / "counts", abs(values[:300, :300]), False)}
    rows = []
    for name, files in jobs.items():
        output = folder / name
        call: Words = [program, name, "output", output, "threads", "1"]
        for argument, path in files.items():
            call += [argument, path]
        python: Words = [sys.executable, "-c", PYTHON, name, output, *files.values()]
        routes = [by_launcher(name, files, output), by_stock_tool(name, files, output), call]
        times = [min(seconds(words) for _ in range(2)) for words in routes]
        times.append(min(float(subprocess.check_output(python, env=ENVIRONMENT)) for _ in range(2)))
        rows.append([f"`{name}`", *(f"{value:.2f}" for value in times)])
    return markdown(["", "`nmc`", "`gst-launch-1.0`", "C", "Python, after the import"], rows)


def measure(folder: Path, _data: Path | None) -> Measured:
    install("python3-gi", "python3-pandas")
    return Measured([], {"interfaces": interfaces(folder), "kinds": kinds_of_table(folder)})
