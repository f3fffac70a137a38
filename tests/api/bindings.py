"""The Python interface, beside the command."""

import gc
import inspect
import multiprocessing
import os
import signal
import threading
import unittest
import weakref
from pathlib import Path

import nmc
import numpy as np
import pandas as pd
from scripted import main, make_table, run

raises = unittest.TestCase().assertRaisesRegex
LAUNCHER = os.environ["NMC_TEST_LAUNCHER"]
SLOW = {"basis": "bins", "bins": 90}  # hours, on the table below


def slow_table():
    return np.random.default_rng(1).random((500, 4000))


def test_every_method_gives_what_its_command_gives():
    Path("counts.csv").write_text("eyes,fair,dark\nblue,30,5\nbrown,7,40\ngreen,11,12\n")
    calls = {
        "network": (["penguins.csv"], {"edges": 6}),
        "pairs": (["table.csv"], {"graph": "edges.tsv", "fdr": 1}),
        "solve": (["table.csv"], {"graph": "edges.tsv", "lambda_": 0.1}),
        "apply": (["network/model.json", "penguins.csv"], {}),
        "contingency": (["counts.csv"], {}),
        "graphical": (["table.csv"], {"penalty": 0.2}),
        "graphical-paper": (["table.csv"], {}),
        "gaussian": (["correlations.csv"], {"graph": "edges.tsv"}),
        "maxcut": (["edges.tsv"], {}),
        "modules": (["table.csv"], {"survival": "clinical.csv", "pathways": "pathways.gmt"}),
        "cca": (["x.csv", "y.csv"], {"components": 2}),
        "scca": (["x.csv", "y.csv"], {"l1_x": 0.6, "l1_y": 0.6}),
    }
    assert set(nmc.list_methods()) - set(calls) <= {"merge", "watch"}

    def load(value):
        if value == "pathways.gmt":
            return {"one": [f"v{j}" for j in range(1, 6)], "two": [f"v{j}" for j in range(6, 11)]}
        if str(value).endswith((".csv", ".tsv")):
            return pd.read_csv(value, sep="\t" if value.endswith(".tsv") else ",")
        return value

    for name, (arguments, options) in calls.items():
        words = [f"--{key.strip('_').replace('_', '-')}={value}" for key, value in options.items()]
        run(LAUNCHER, name, *arguments, *words, "-o", name)
        given = {key: load(value) for key, value in options.items()}
        result = getattr(nmc, name.replace("-", "_"))(*map(load, arguments), **given)
        for path in Path(name).glob("*.tsv"):
            expected = pd.read_csv(path, sep="\t").select_dtypes("number")
            expected = expected.drop(columns="sample", errors="ignore")
            found = result[path.stem]
            found = found.reset_index(drop=found.index.name in found).astype(object)
            np.testing.assert_allclose(
                found[expected.columns].astype(float), expected, 1e-6, 1e-8, err_msg=str(path)
            )


def test_arrays_of_any_layout():
    cells = make_table().to_numpy().astype(np.float32).astype(np.float64)
    expected = nmc.pairs(np.asfortranarray(cells)).edges
    assert len(expected) >= 20
    wide = np.repeat(cells, 2, axis=1)
    for form in [cells.copy("C"), cells.astype(np.float32), wide[:, ::2], cells.astype(">f8")]:
        pd.testing.assert_frame_equal(nmc.pairs(form).edges, expected)
    masked = np.ma.masked_greater(cells, 2)
    pd.testing.assert_frame_equal(nmc.pairs(masked).edges, nmc.pairs(masked.filled(np.nan)).edges)


def test_memory_is_shared_and_kept_alive():
    cells = np.arange(12.0).reshape(3, 4).copy("F")
    watch = weakref.ref(cells)
    view = nmc.table(cells).to_numpy()
    assert np.shares_memory(view, cells) and not view.flags.writeable
    frame = pd.DataFrame(cells)
    assert np.shares_memory(nmc.table(frame).to_numpy(), cells)
    del cells, frame
    gc.collect()
    assert watch() is not None and view[2, 3] == 11
    del view
    gc.collect()
    assert watch() is None


def test_kinds_of_column():
    frame = pd.DataFrame(
        {
            "whole": pd.array([7, None, 3], dtype="Int64"),
            "text": ["é", None, "b"],
            "flag": [True, False, True],
            "maybe": [True, None, False],
            "label": pd.Categorical([5, 5, 2]),
            "day": pd.to_datetime(["2020-01-02", None, "2020-01-01"]),
        },
        index=["a", "b", "c"],
    )
    expected = "sample,whole,text,flag,maybe,label,day\n"
    expected += "a,7.0,é,1.0,1.0,5,86400.0\nb,,,0.0,,5,\nc,3.0,b,1.0,0.0,2,0.0\n"
    assert nmc.table(frame).to_pandas().to_csv() == expected


def test_frames_align_on_their_index():
    table = make_table().reset_index(drop=True)
    x, y = table.iloc[:, 0::2], table.iloc[:, 1::2]
    shuffled = x.sample(frac=1, random_state=1)
    expected = nmc.cca(x, y).components.correlation
    np.testing.assert_allclose(nmc.cca(shuffled, y).components.correlation, expected)
    assert nmc.network(shuffled).transformed.index.equals(shuffled.index)
    named = make_table().iloc[::-1, 0::2].reset_index().iloc[::-1]
    found = nmc.cca(named, make_table().iloc[:, 1::2].reset_index()).components.correlation
    np.testing.assert_allclose(found, expected)
    assert nmc.network(x).transformed.index.equals(x.index)


def test_results_feed_other_calls():
    table = make_table()
    result = nmc.network(table, regulators=["v1"], output="out")
    assert (result.edges[["source", "target"]] == "v1").any(axis=1).all()
    assert result.summary["samples"] == 200 and Path("out/report.html").exists()
    pd.testing.assert_frame_equal(nmc.apply(result, table).transformed, result.transformed)
    for graph in [result, result.edges[["source", "target"]]]:
        assert len(nmc.pairs(table, graph=graph).edges) == len(result.edges)
    assert nmc.maxcut([("a", "b", 2), ("b", "c", 3)]).summary["cut"] == 5
    result.model.write(Path("model.json"))
    assert "transformed" in nmc.apply(nmc.read("model.json", type="model"), "table.csv")
    assert nmc.operation("select", table, most_variable=3).get_n_columns() == 3
    assert nmc.pairs(np.random.default_rng(1).random((30, 2)), fdr=1e-9).edges.shape[0] == 0


def test_errors_are_exceptions():
    table = make_table()
    for kind, cause, call in [
        (nmc.UsageError, "from 0 to 1", lambda: nmc.pairs(table, fdr=2)),
        (nmc.UsageError, "no argument or option 'fdrr'", lambda: nmc.pairs(table, fdrr=1)),
        (nmc.UsageError, "once each", lambda: nmc.pairs(table, table)),
        (nmc.UsageError, "is missing", lambda: nmc.cca(table)),
        (nmc.UsageError, "as a model", lambda: nmc.apply(table, table)),
        (nmc.DataError, "occurs twice", lambda: nmc.pairs(table[["v1", "v1"]])),
        (nmc.DataError, "two dimensions", lambda: nmc.pairs(np.ones(5))),
        (nmc.DataError, "empty", lambda: nmc.pairs(table.iloc[:0])),
        (
            nmc.DataError,
            "v2 holds numbers and the text",
            lambda: nmc.pairs(table.mask(table > 4, "?")),
        ),
        (nmc.DataError, "complex", lambda: nmc.pairs(table * 1j)),
        (FileNotFoundError, "none.csv", lambda: nmc.pairs("none.csv")),
        (AttributeError, "it has edges", lambda: nmc.pairs(table).nothing),
    ]:
        with raises(kind, cause):
            call()


def test_what_is_left_out_is_named():
    with unittest.TestCase().assertLogs("nmc", "WARNING") as logs:
        nmc.pairs(make_table().assign(flat=1))
    assert logs.output == ["WARNING:nmc:left out as constant: flat"]


def test_help():
    assert "default 0.05" in nmc.pairs.__doc__
    assert list(inspect.signature(nmc.cca).parameters)[:2] == ["x", "y"]


def test_other_threads_run_and_can_cancel():
    from gi.repository import Gio

    cancellable, started = Gio.Cancellable(), threading.Event()
    threading.Thread(target=lambda: started.wait() and cancellable.cancel()).start()
    with raises(InterruptedError, "ancelled"):
        nmc.pairs(slow_table(), **SLOW, progress=lambda *_: started.set(), cancellable=cancellable)


def test_interrupt():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    once = iter([signal.SIGINT])
    with raises(KeyboardInterrupt, ""):
        nmc.pairs(slow_table(), **SLOW, progress=lambda *_: os.kill(os.getpid(), next(once, 0)))


def count_edges(seed):
    return len(nmc.pairs(make_table(seed), threads=2).edges)


def test_forked_workers():
    expected = [count_edges(1), count_edges(2)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(count_edges, [1, 2]) == expected


def test_pipeline():
    gst = nmc.gst()
    from gi.repository import Gst

    pipeline = Gst.parse_launch("appsrc name=in ! nmcdiscretize ! nmcpairs ! appsink name=out")
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_by_name("in").emit("push-buffer", gst.buffer_new(nmc.table(make_table())))
    sample = pipeline.get_by_name("out").emit("pull-sample")
    _, result = gst.buffer_get_value(sample.get_buffer())
    pipeline.set_state(Gst.State.NULL)
    pd.testing.assert_frame_equal(result.edges, nmc.pairs(make_table()).edges)


main(globals())
