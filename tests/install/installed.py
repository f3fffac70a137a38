"""An installed copy of build/, moved to a scratch prefix: the examples, and what is installed."""

import os
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from scripted import ROOT, main, make_table, run

EXAMPLES = ROOT / "examples"
staging = tempfile.TemporaryDirectory()
run("meson", "install", "-C", ROOT / "build", "--no-rebuild", "--destdir", staging.name)
PREFIX = next(Path(staging.name).rglob("bin/nmc")).parents[1]
LIBDIR = next(PREFIX.rglob("libnmc-1.0.so")).parent
for path in LIBDIR.glob("pkgconfig/*.pc"):
    path.write_text(re.sub("^prefix=.*", f"prefix={PREFIX}", path.read_text()))
os.environ.clear()
os.environ.update(PATH=f"{PREFIX}/bin:/usr/bin:/bin", HOME=staging.name, LC_ALL="C.UTF-8")


def with_variables(**variables):
    return {**os.environ, **{name: str(value) for name, value in variables.items()}}


def compile_c(source, package, flags=""):
    """As docs/c.md says to."""
    flags += f" -Wall -Wextra -Werror $(pkg-config --cflags --libs {package}) -Wl,-rpath,{LIBDIR}"
    environment = with_variables(PKG_CONFIG_PATH=LIBDIR / "pkgconfig")
    run("sh", "-c", f'cc "$0" {flags}', source, env=environment)


@contextmanager
def without(plugin):
    path = LIBDIR / f"gstreamer-1.0/libgst{plugin}.so"
    hidden = path.rename(path.with_suffix(".hidden"))
    try:
        yield
    finally:
        hidden.rename(path)


def test_command_needs_no_variables():
    run(
        "nmc",
        "modules",
        "table.csv",
        "-o",
        "out",
        "--figures",
        "png",
        env={"PATH": f"{PREFIX}/bin"},
    )
    assert Path("out/report.html").exists() and list(Path("out").glob("*.png"))


def test_missing_plugins():
    with without("nmcigraph"), without("nmcreport"):
        assert "plugin nmcigraph" in run("nmc", "modules", "table.csv", status=1)
        assert "plugin nmcreport" in run("nmc", "network", "table.csv", "-o", "out")
    assert Path("out/edges.tsv").exists() and not Path("out/report.html").exists()


def test_public_symbols_are_those_of_the_headers():
    Path("all.c").write_text("#include <nmc/nmc-gst.h>\n")
    compile_c("all.c", "nmcgst-1.0", "-E -o all.i")
    declared = set(
        re.findall(
            r'"default"\)\)\)[^;(]*?(nmc_\w+)\s*\(',
            re.sub("(?m)^#.*", "", Path("all.i").read_text()),
        )
    )
    listing = "".join(run("nm", "-D", "--defined-only", path) for path in LIBDIR.glob("libnmc*.so"))
    symbols = re.findall(r" [^A] (\S+)\n", listing)
    assert {name.removesuffix("@@NMC_1.0") for name in symbols if "PRIVATE" not in name} == declared
    assert "libgst" not in run("ldd", LIBDIR / "libnmc-1.0.so")


def test_headers_suit_cplusplus():
    Path("all.cc").write_text("#include <nmc/nmc-gst.h>\n")
    compile_c("all.cc", "nmcgst-1.0", "-c")


def test_c_example():
    compile_c(EXAMPLES / "c/network.c", "nmc-1.0", "-lm")
    assert re.fullmatch(r"dose - response: 0\.9\d\n", run("./a.out"))


def test_main_loop_example():
    compile_c(EXAMPLES / "main-loop/cohorts.c", "nmcgst-1.0")
    make_table().iloc[:, :3].to_csv("three.csv")
    assert run("./a.out", "three.csv", "x.csv", "three.csv").split("\n")[::2] == ["3 edges"] * 2
    assert "none.csv" in run("./a.out", "none.csv", status=1)


def test_python_example():
    environment = with_variables(PYTHONPATH=next(PREFIX.rglob("nmc/__init__.py")).parents[1])
    output = run(sys.executable, EXAMPLES / "python/network.py", "table.csv", env=environment)
    held_out = [abs(float(line.split()[-1])) for line in output.splitlines()[1:]]
    assert len(held_out) == 5 and min(held_out) > 0.5

    environment |= {"LD_LIBRARY_PATH": str(LIBDIR), "GI_TYPELIB_PATH": f"{LIBDIR}/girepository-1.0"}
    code = "import gi; gi.require_version('Nmc', '1.0'); from gi.repository import Nmc"
    code += "; print(len(Nmc.pairs('table.csv', top=4).edges))"
    assert run(sys.executable, "-c", code, env=environment) == "4\n"


def test_plugin_example():
    source = EXAMPLES / "plugin/differences.c"
    assert len(source.read_text().splitlines()) < 100
    compile_c(source, "nmcgst-1.0", "-shared -fPIC -o libgstdifferences.so")
    Path("series.csv").write_text("a,b\n5,2\n7,1\n12,4\n")
    words = [
        "nmcread",
        "location=series.csv",
        "!",
        "nmcdifferences",
        "lag=2",
        "!",
        "nmcwrite",
        "location=-",
    ]
    environment = with_variables(GST_PLUGIN_PATH=f"{Path.cwd()}:{LIBDIR}/gstreamer-1.0")
    for launcher in [("nmc", "launch"), ("gst-launch-1.0",)]:
        assert run(*launcher, "-q", *words, env=environment) == "a\tb\nNA\tNA\nNA\tNA\n7\t2\n"


def test_pipeline_example():
    run("nmc", "run", EXAMPLES / "pipeline/strongest.pipeline", "table.csv", "--count", "3")
    assert len(Path("top.csv").read_text().splitlines()) == 4


def test_snakemake_example():
    Path("cohorts").mkdir()
    for seed, name in enumerate(["north", "south", "far east"]):
        make_table(seed).to_csv(f"cohorts/{name}.csv")
    shutil.copy(EXAMPLES / "snakemake/Snakefile", ".")
    run("snakemake", "--cores", "2", "--config", "fdr=0.01")
    assert len(Path("results/shared.tsv").read_text().splitlines()) == 1 + 2 * 10


def test_man_page():
    page = run("man", "--warnings", "nmc", env=with_variables(MANWIDTH=200))
    assert "--fdr" in page and "warning" not in page


def test_completion():
    def complete(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _nmc nmc'
        script += '; echo "${COMPREPLY[@]}"'
        path = PREFIX / "share/bash-completion/completions/nmc"
        return run("bash", "-c", script, path, "nmc", *words).split()

    assert complete("net") == ["network"]
    assert complete("pairs", "--fd") == ["--fdr"]
    assert complete("pairs", "--basis", "") == ["smooth", "bins"]
    assert complete("pairs", "--basis", "=", "s") == ["smooth"]
    assert complete("inspect", "nmcwi") == ["nmcwindow"]
    assert complete("run", EXAMPLES / "pipeline/strongest.pipeline", "--cou") == ["--count"]


with staging:
    main(globals())
