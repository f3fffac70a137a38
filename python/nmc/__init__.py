"""Nonlinear association networks.

    import nmc
    edges = nmc.network(frame).edges

Each command of nmc is a function; see help(nmc.network). This module is gi.repository.Nmc, found
beside its libraries, so that no prefix needs GI_TYPELIB_PATH or LD_LIBRARY_PATH.
"""

import ctypes
import importlib
from pathlib import Path
from typing import Any

_gi = importlib.import_module("gi")
_here = Path(__file__).resolve().parent
_build = _here.parents[1]
_is_built = (_build / "nmc-build-tree").exists()
_libraries = (_here / "@libraries@").resolve()


def _load(namespace: str, folder_in_build: str) -> Any:
    folder = _build / folder_in_build if _is_built else _libraries
    typelibs = _build / "introspection" if _is_built else _libraries / "girepository-1.0"
    ctypes.CDLL(str(folder / f"lib{namespace.lower()}-1.0.so.0"))
    _gi.require_version("GIRepository", "2.0")
    repository = importlib.import_module("gi.repository.GIRepository").Repository
    repository.prepend_search_path(str(typelibs))
    _gi.require_version(namespace, "1.0")
    return importlib.import_module(f"gi.repository.{namespace}")


_module = _load("Nmc", "lib")


def gst() -> Any:
    """Starts GStreamer with nmc's elements, and returns gi.repository.NmcGst."""
    module = _load("NmcGst", "plugins")
    importlib.import_module("gi.repository.Gst").init(None)
    module.load_plugins()
    return module


def __getattr__(name: str) -> Any:
    return getattr(_module, name)


def __dir__() -> list[str]:
    return [*dir(_module), "gst"]
