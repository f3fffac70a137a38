"""Makes the measured tables in docs/. Use it through tests/bench/run.

Each area is a module area_NAME.py with a function `measure(folder, data) -> Measured`.
"""

import argparse
import importlib
import re
import tempfile
from operator import itemgetter
from pathlib import Path

from commands import ROOT, Measured, markdown

AREAS = sorted(path.stem.removeprefix("area_") for path in Path(__file__).parent.glob("area_*.py"))
COLUMNS = ["Area", "Job", "nmc", "Peer", "Result", "Target", "Met"]


def place(name: str) -> re.Pattern[str]:
    return re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)


def fill(name: str, table: str) -> None:
    for page in (ROOT / "docs").rglob("*.md"):
        if place(name).search(text := page.read_text()):
            page.write_text(place(name).sub(lambda _: table, text, count=1))


def other_areas(area: str) -> list[list[str]]:
    """The rows of the table of targets that this area's run does not replace."""
    table = place("targets").findall((ROOT / "docs/benchmarks.md").read_text())[0]
    rows = [line[2:-2].split(" | ") for line in table.splitlines()[2:]]
    return [row for row in rows if row[0] != area and row[0] in AREAS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update the tables in docs/")
    parser.add_argument("--only", choices=AREAS, help="measure one area")
    parser.add_argument("--data", type=Path, help="a folder of the public data sets")
    options = parser.parse_args()
    for area in [options.only] if options.only else AREAS:
        with tempfile.TemporaryDirectory() as folder:
            module = importlib.import_module(f"area_{area}")
            measured: Measured = module.measure(Path(folder), options.data)
        rows = [
            [area, t.job, t.ours, t.peer, t.result, t.goal, "yes" if t.met else "**no**"]
            for t in measured.targets
        ]
        print(markdown(COLUMNS, rows), *measured.tables.values(), sep="\n", flush=True)
        if options.write:
            rows = sorted(other_areas(area) + rows, key=itemgetter(0))
            for name, table in {"targets": markdown(COLUMNS, rows), **measured.tables}.items():
                fill(name, table)


if __name__ == "__main__":
    main()
