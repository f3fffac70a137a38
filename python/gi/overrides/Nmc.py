"""NumPy arrays and pandas frames in and out of libnmc, and a function for each of its methods."""

import inspect
import json
import keyword
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
from gi.module import get_introspection_module
from gi.repository import Gio, GLib
from numpy.typing import NDArray

Nmc = get_introspection_module("Nmc")
Progress = Callable[[str, float], object]
MOST_LIKELY_LEVELS = 20
log = logging.getLogger("nmc")

__all__ = ["DataError", "LimitError", "UsageError", "call", "operation", "read", "table"]


class UsageError(ValueError):
    """An argument or option is missing, unknown or out of range."""


class DataError(ValueError):
    """The data cannot be read or analysed."""


class LimitError(MemoryError):
    """The job is past a stated limit, or does not fit in memory."""


@contextmanager
def _exceptions() -> Iterator[None]:
    try:
        yield
    except GLib.Error as error:
        if error.domain == GLib.quark_to_string(Nmc.error_quark()):
            raise (UsageError, DataError, LimitError)[error.code](error.message) from None
        kinds: dict[int, type[OSError]] = {
            Gio.IOErrorEnum.NOT_FOUND: FileNotFoundError,
            Gio.IOErrorEnum.PERMISSION_DENIED: PermissionError,
            Gio.IOErrorEnum.CANCELLED: InterruptedError,
        }
        raise kinds.get(error.code, OSError)(error.message) from None


def _wait(work: Callable[[Any], Any], cancellable: Any = None) -> Any:
    """Works on another thread, so that Ctrl-C is heard, and OpenMP's threads end with the call."""
    cancellable = cancellable or Gio.Cancellable()
    with _exceptions(), ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(work, cancellable).result()
        except (KeyboardInterrupt, SystemExit):
            cancellable.cancel()
            raise


# Into the library


def _is_frame(data: object) -> bool:
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def _is_plain(index: Any) -> bool:
    return bool(index.equals(sys.modules["pandas"].RangeIndex(len(index))))


def _find_ids(frame: Any) -> Any:
    """As in a file, a first column of different texts, or a running count, holds the ids."""
    if frame.shape[1] < 2 or frame.index.name or frame.index.dtype.kind not in "iu":
        return frame
    first = frame.iloc[:, 0]
    is_text = sys.modules["pandas"].api.types.infer_dtype(first) == "string"
    counts = first.dtype.kind in "iu" and len(first) > 2 and first.head(1).isin([0, 1]).all()
    counts = counts and first.diff().iloc[1:].eq(1).fillna(False).all()
    if first.name == "Unnamed: 0" or counts or (is_text and first.is_unique):
        return frame.iloc[:, 1:].set_axis(sys.modules["pandas"].Index(first), axis=0)
    return frame


def _encode(column: Any) -> tuple[NDArray[np.float64], list[str] | None]:
    """The numbers of a column that is not plainly numeric, and its levels if it has labels."""
    pandas = sys.modules["pandas"]
    if column.dtype.kind == "c":
        raise DataError(f"{column.name} holds complex numbers")
    if column.dtype.kind in "mM":
        return (column - column.min()).dt.total_seconds().to_numpy(), None
    if column.dtype.name != "category":
        numbers = pandas.to_numeric(column, errors="coerce")
        if numbers.count() == column.count():
            return numbers.astype("Float64").to_numpy(np.float64, na_value=np.nan), None
        if 2 * numbers.nunique() > column.nunique() > MOST_LIKELY_LEVELS:
            stray = column[numbers.isna() & column.notna()].iloc[0]
            raise DataError(
                f"{column.name} holds numbers and the text {stray!r}; "
                "replace that by NaN, or make the column a category"
            )
    codes, levels = pandas.factorize(column)
    return np.where(codes < 0, np.nan, codes), levels.astype(str).tolist()


def _from_array(data: Any, names: list[str] | None) -> Any:
    if np.iscomplexobj(data):
        raise DataError("a table cannot hold complex numbers")
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(data.mask, np.nan, data.data)
    try:
        cells = np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"a table is a DataFrame, or a dense array of numbers: {error}") from None
    if cells.ndim != 2:
        raise DataError(f"a table has two dimensions, and this has {cells.ndim}")
    if not (cells.flags.forc and cells.flags.aligned):
        cells = np.array(cells, order="F")
    order = Nmc.Order.COLUMNS if cells.flags.f_contiguous else Nmc.Order.ROWS
    # The callback's data keeps the array alive for as long as the library reads it.
    return Nmc.Table.new_from_memory(
        cells.ctypes.data, *cells.shape, order, names, lambda _: None, cells
    )


def _from_frame(frame: Any, names: list[str] | None, with_ids: bool) -> Any:
    dtypes = frame.dtypes.to_numpy()
    odd = {kind for kind in set(dtypes) if not (isinstance(kind, np.dtype) and kind.kind in "biuf")}
    others = [j for j, kind in enumerate(dtypes) if kind in odd] if odd else []
    levels = {}
    if others:
        plain = np.delete(np.arange(len(dtypes)), others)
        cells = np.empty(frame.shape, order="F")
        cells[:, plain] = frame.iloc[:, plain].to_numpy(np.float64)
        for j in others:
            cells[:, j], levels[j] = _encode(frame.iloc[:, j])
    else:
        cells = frame.to_numpy(np.float64)
    made = _from_array(cells, names or list(map(str, frame.columns)))
    for j, labels in levels.items():
        if labels is not None:
            made.set_levels(j, labels)
    if with_ids or not _is_plain(frame.index):
        made.set_ids(list(map(str, frame.index)))
    return made


def table(data: Any, names: list[str] | None = None) -> Any:
    """An Nmc.Table of a DataFrame or a 2-D array, with samples in rows.

    Doubles that lie column after column are not copied, and must not change while it is in use.
    """
    with _exceptions():
        if _is_frame(data):
            return _from_frame(_find_ids(data), names, False)
        return _from_array(data, names)


def _to_value(data: Any, kind: str, with_ids: bool) -> Any:
    if isinstance(data, Nmc.Value):
        return data
    if kind == "table":
        return _from_frame(data, None, with_ids) if _is_frame(data) else _from_array(data, None)
    if kind == Nmc.Value.type_get_kind(Nmc.Sets):
        sets = Nmc.Sets.new()
        for name, members in (data if isinstance(data, Mapping) else {"names": data}).items():
            sets.add(str(name), list(map(str, members)))
        return sets
    if kind != "graph":
        raise UsageError(f"a {type(data).__name__} cannot be used as a {kind}")
    # The file reader knows every form of edge list and matrix.
    import pandas

    frame = data if _is_frame(data) else pandas.DataFrame(data)
    if not _is_frame(data):
        if not 2 <= frame.shape[1] <= 3 or (isinstance(data, np.ndarray) and len(data) <= 3):
            raise UsageError("a graph is a DataFrame, or a list of (source, target[, weight])")
        frame.columns = ["source", "target", "weight"][: frame.shape[1]]
    text = frame.to_csv(sep="\t", index=frame.index.equals(frame.columns))
    return Nmc.Bytes.new(GLib.Bytes.new(text.encode()))


def _to_text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def _log_note(_: object, text: str) -> None:
    log.log(logging.WARNING if "left out" in text else logging.INFO, "%s", text)


def call(
    name: str,
    /,
    *arguments: Any,
    progress: Progress | None = None,
    cancellable: Any = None,
    **options: Any,
) -> Any:
    """Runs the method `name` with the arguments and options of its command."""
    with _exceptions():
        method = Nmc.Method.new(name)
        wanted = method.list_arguments()
        given = {key.rstrip("_"): value for key, value in options.items() if value is not None}
        if len(arguments) > len(wanted) or given.keys() & wanted[: len(arguments)]:
            raise UsageError(f"the arguments of {name} are {', '.join(wanted)}, once each")
        given = dict(zip(wanted, arguments, strict=False)) | given
        types = {key: method.get_input_type(key) for key in given}
        frames = {
            key: _find_ids(value)
            for key, value in given.items()
            if _is_frame(value) and types[key] == Nmc.Table.__gtype__
        }
        # As pandas would, join frames on their indices.
        with_ids = not all(_is_plain(frame.index) for frame in frames.values())
        for key, value in (given | frames).items():
            if not types[key].is_a(Nmc.Value) or isinstance(value, str | os.PathLike):
                method.set(key, _to_text(value))
            else:
                kind = Nmc.Value.type_get_kind(types[key])
                method.set_input(key, _to_value(value, kind, with_ids))
    method.connect("note", _log_note)
    if progress:
        method.connect("progress", lambda _, stage, fraction: progress(stage, fraction))
    result = _wait(method.run, cancellable)
    result._index = next((frame.index for frame in frames.values()), None)
    return result


def operation(name: str, /, *inputs: Any, **properties: Any) -> Any:
    """Runs one step, such as "select", with the inputs and properties of its element."""
    with _exceptions():
        step = Nmc.Operation.new(name)
        step.connect("note", _log_note)
        for key, value in properties.items():
            step.set(key.rstrip("_"), _to_text(value))
    values = [x if x is None or isinstance(x, Nmc.Value) else table(x) for x in inputs]
    return _wait(lambda cancellable: step.run(values, cancellable)[1])


def read(path: str | os.PathLike[str], **options: Any) -> Any:
    """Reads any file that the commands read, with the properties of nmcread."""
    return operation("read", location=path, **options)


# Out of the library


def _view(owner: Any, address: int | None, shape: tuple[int, int], kind: type) -> NDArray[Any]:
    if 0 in shape:
        return np.empty(shape, kind)
    layout = {"data": (address, True), "shape": shape, "typestr": np.dtype(kind).str, "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=layout, owner=owner))


def _table_to_numpy(self: Any) -> NDArray[np.float64]:
    """The cells, read-only and not copied. A categorical column holds indices into its levels."""
    return _view(self, self.get_cells(), (self.get_n_columns(), self.get_n_rows()), np.float64).T


def _table_to_pandas(self: Any) -> Any:
    """A DataFrame, with the ids as its index."""
    import pandas

    cells, heading = _table_to_numpy(self), self.get_id_heading()
    index = None if heading is None else pandas.Index(self.get_ids(), name=heading)
    frame = pandas.DataFrame(cells.copy(order="F"), index=index, columns=self.get_names())
    for j, name in enumerate(self.get_names()):
        if levels := self.get_levels(j):
            codes = np.nan_to_num(cells[:, j], nan=-1).astype(np.intp)
            frame[name] = pandas.Categorical(np.array([*levels, None], dtype=object)[codes])
    return frame


def _graph_to_pandas(self: Any) -> Any:
    """A DataFrame of the edges: source, target and their attributes."""
    frame = _table_to_pandas(self.get_attributes()).reset_index(drop=True)
    names = np.array(self.get_nodes().get_ids(), dtype=object)
    ends = _view(self, self.get_ends(), (len(frame), 2), np.uint32)
    frame.insert(0, "source", names[ends[:, 0]])
    frame.insert(1, "target", names[ends[:, 1]])
    return frame


def _result_keys(self: Any) -> list[str]:
    """The names of the parts: those of the command's files, without the extension."""
    files = map(self.get_file_name, range(self.get_n_parts()))
    return list(dict.fromkeys(name.rpartition(".")[0] for name in files))


def _restore_index(frame: Any, index: Any) -> None:
    """Gives a table of samples the labels of the caller's frame, so that the two align."""
    if _is_plain(index):
        frame.index = index if len(index) == len(frame) else frame.index
        return
    texts = sys.modules["pandas"].Index(list(map(str, index)))
    if texts.equals(frame.index):
        frame.index = index
    elif texts.is_unique and frame.index.isin(texts).all():
        frame.index = index[texts.get_indexer(frame.index)]


def _result_part(self: Any, name: str) -> Any:
    """A table or graph as a DataFrame, and any other part as it is."""
    part = self.find(name)
    if part is None:
        raise KeyError(f"the result has no part '{name}'; it has {', '.join(self.keys())}")
    if not isinstance(part, Nmc.Table | Nmc.Graph):
        return part
    frames = vars(self).setdefault("_frames", {})
    if name not in frames:
        frames[name] = part.to_pandas()
        if frames[name].index.name == "sample" and vars(self).get("_index") is not None:
            _restore_index(frames[name], self._index)
    return frames[name]


def _result_attribute(self: Any, name: str) -> Any:
    try:
        return _result_part(self, name)
    except KeyError as error:
        raise AttributeError(*error.args) from None


_write = Nmc.Value.write


def _value_write(self: Any, path: str | os.PathLike[str], cancellable: Any = None) -> None:
    """Writes a file in the format of its extension, or without one a result folder."""
    _wait(lambda stop: _write(self, os.fspath(path), stop), cancellable)


Nmc.Value.write = _value_write
Nmc.Value.summary = property(lambda self: json.loads(self.summarize()), doc="As summary.json.")
Nmc.Table.to_numpy = _table_to_numpy
Nmc.Table.to_pandas = _table_to_pandas
Nmc.Graph.to_pandas = _graph_to_pandas
Nmc.Result.keys = _result_keys
Nmc.Result.__iter__ = lambda self: iter(self.keys())
Nmc.Result.__getitem__ = _result_part
Nmc.Result.__getattr__ = _result_attribute
Nmc.Result.__repr__ = lambda self: f"<nmc result: {', '.join(self.keys())}>"


def _define(name: str) -> Callable[..., Any]:
    def function(*arguments: Any, **options: Any) -> Any:
        return call(name, *arguments, **options)

    function.__name__ = function.__qualname__ = name.replace("-", "_")
    try:
        method = Nmc.Method.new(name)
    except GLib.Error as error:
        function.__doc__ = error.message
        return function
    parameters, lines = [], [method.describe(None), ""]
    for key in method.list_arguments():
        parameters.append(inspect.Parameter(key, inspect.Parameter.POSITIONAL_OR_KEYWORD))
        lines.append(f"{key}: {method.describe(key)}")
    for key in [*method.list_options(), "progress", "cancellable"]:
        word = key.replace("-", "_") + "_" * keyword.iskeyword(key)
        parameters.append(inspect.Parameter(word, inspect.Parameter.KEYWORD_ONLY, default=None))
        if key == "output":
            lines.append(
                "output: A folder to write the results and their report to; by default none"
            )
        elif text := method.describe(key):
            lines.append(f"{word}: {text}")
    function.__doc__ = "\n".join(lines)
    vars(function)["__signature__"] = inspect.Signature(parameters)
    return function


for _name in Nmc.list_methods():
    _function = _define(_name)
    globals()[_function.__name__] = _function
    __all__.append(_function.__name__)
