"""Makes the tables of docs/benchmarks.md. Use it through tests/bench/run."""

import argparse
import re
import tempfile
from pathlib import Path

from commands import ROOT
from power import power
from speed import all_pairs, other_tables

SECTIONS = {"all-pairs": all_pairs, "other-tables": other_tables, "power": power}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    parser.add_argument("--only", choices=SECTIONS, help="make one table")
    options = parser.parse_args()
    page = ROOT / "docs/benchmarks.md"
    for name in [options.only] if options.only else SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            table = SECTIONS[name](Path(folder))
        print(table, flush=True)
        if options.write:
            place = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
            page.write_text(place.sub(table, page.read_text()))


if __name__ == "__main__":
    main()
