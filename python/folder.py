"""Prints where Python modules go, relative to the prefix that is given."""

import site
import sys
from pathlib import Path

prefix = Path(sys.argv[1])
searched = [Path(folder) for folder in [*site.getsitepackages(), site.getusersitepackages()]]
usual = prefix / f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
found = [folder for folder in searched if folder.is_relative_to(prefix / "lib")]
print([*found, usual][0].relative_to(prefix))
