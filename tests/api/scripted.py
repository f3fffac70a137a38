"""What the tests that are written in Python share: sample files, and output in TAP."""

import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


def make_table(seed=1):
    """200 samples in which v1 to v5 follow one hidden factor, and v6 to v10 another."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=(200, 2))
    cells = random.normal(size=(200, 20))
    for j in range(10):
        factor = hidden[:, j // 5]
        cells[:, j] = 0.4 * cells[:, j] + (factor**2 if j % 5 == 1 else factor)
    index = pd.Index([f"s{i + 1}" for i in range(200)], name="sample")
    return pd.DataFrame(cells, index, [f"v{j + 1}" for j in range(20)])


def write_samples():
    """The files that the manual's commands name, in the working folder."""
    table = make_table()
    random = np.random.default_rng(2)
    table.to_csv("table.csv")
    make_table(2).to_csv("new.csv")
    table.iloc[:, 0::2].to_csv("x.csv")
    table.iloc[:, 1::2].to_csv("y.csv")
    table.corr().to_csv("correlations.csv")
    time = random.exponential(np.exp(-table.v1))
    pd.DataFrame({"time": time, "event": random.random(200) < 0.8}, table.index).astype(
        {"event": int}
    ).to_csv("clinical.csv")
    Path("edges.tsv").write_text("source\ttarget\nv1\tv3\nv3\tv5\nv1\tv2\nv7\tv9\n")
    Path("pathways.gmt").write_text("one\t\tv1\tv2\tv3\tv4\tv5\ntwo\t\tv6\tv7\tv8\tv9\tv10\n")
    Path("graph.txt").write_text("4 4\n1 2 1\n2 3 1\n3 4 1\n4 1 1\n")
    shutil.copy(ROOT / "pipelines/penguins.csv", ".")


def run(*words, status=0, **options):
    """Returns all that the command printed."""
    done = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=500, **options
    )
    assert done.returncode == status, f"{words} gave {done.returncode}:\n{done.stdout}"
    return done.stdout


def main(names):
    """Runs the functions in `names` that start with test_, each among new sample files."""
    tests = {name: test for name, test in names.items() if name.startswith("test_")}
    if sys.argv[1:]:
        tests = {name: tests[name] for name in sys.argv[1:]}
    print(f"1..{len(tests)}")
    failures = 0
    for number, (name, test) in enumerate(tests.items(), 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            write_samples()
            try:
                test()
                print(f"ok {number} {name}", flush=True)
            except Exception:
                traceback.print_exc()
                print(f"not ok {number} {name}", flush=True)
                failures += 1
            os.chdir(ROOT)
    sys.exit(failures > 0)
