"""Runs the blocks of sh, Python and C that the manual shows, each page's in order in one folder.

A block whose first line is "# NAME.pipeline" is saved as that file. One that cannot run here, such
as an installation, is marked `console`. The project's own scripts have checks of their own.
"""

import os
import re
import sys
from functools import partial
from pathlib import Path

from scripted import ROOT, main, run

BUILD = ROOT / "build"
os.environ.update(
    PATH=f"{BUILD}/tools:{Path(sys.executable).parent}:{os.environ['PATH']}",
    GST_PLUGIN_PATH=f"{BUILD}/plugins",
    PYTHONPATH=f"{BUILD}/python",
    PKG_CONFIG_PATH=f"{BUILD}/meson-uninstalled",
    LD_LIBRARY_PATH=f"{BUILD}/lib:{BUILD}/plugins",
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def check(page):
    for name in ["build", "pipelines", "examples"]:
        Path(name).symlink_to(ROOT / name)
    for block in blocks(page, "(?:ini|c)"):
        if named := re.match(r"(?:#|/\*) (\S+\.(?:pipeline|c))\b", block):
            Path(named[1]).write_text(block)
    for block in blocks(page, "sh"):
        if not re.search(r"^(tools|tests|\.ci)/", block, re.MULTILINE):
            run("bash", "-euo", "pipefail", "-c", block, input="")
    if code := blocks(page, "python"):
        run(sys.executable, "-c", "".join(code))


def test_links():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page} links to {target}"


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
shown = [page for page in PAGES if blocks(page, "(?:sh|python)")]
main({f"test_{page.stem}": partial(check, page) for page in shown} | {"test_links": test_links})
