"""How kernels are compiled and cached, decided once."""

import contextlib
import functools
import logging
import os
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event, types
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

FLOAT: Any = types.float64
INTEGER: Any = types.int64
FLOATS = types.Array(FLOAT, 1, "C", readonly=True)
INTEGERS = types.Array(INTEGER, 1, "C", readonly=True)

# Numba notices edits only in a kernel's own file, so its cache is also keyed on all of sums/.
_SOURCES = sorted(Path(__file__).parent.parent.rglob("*.py"))
_VERSION = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))

_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child forked in mid-compilation would wait for ever
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def inner(function: Function) -> Function:
    """Let kernels call a plain function, which stays callable from Python."""
    return register_jitable(error_model="numpy", forceinline=True)(function)


def kernel(*argument_types: Any) -> Callable[[Function], Function]:
    """Compile a loop on first use, for these types alone.

    With one signature a function, processes that fill a cold cache together cannot mix up its
    numbered files.
    """

    def decorate(function: Function) -> Function:
        function.__qualname__ += f"_{_VERSION:08x}"
        compiled = None

        @functools.wraps(function)
        def call(*arguments: Any) -> Any:
            nonlocal compiled
            if compiled is None:
                with _compiling:
                    compiled = compiled or _compile(function, argument_types)
            return compiled(*arguments)

        return cast(Function, call)

    return decorate


def _compile(function: Callable[..., Any], argument_types: tuple[Any, ...]) -> Any:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every run
        dispatcher.enable_caching()
    with event.install_listener("numba:compile", _Announcer()):
        dispatcher.compile(argument_types)
    dispatcher.disable_compile()
    return dispatcher


class _Announcer(event.Listener):
    def on_start(self, _event: Any) -> None:
        _announce()

    def on_end(self, _event: Any) -> None:
        """Numba requires this method; there is nothing to say."""


@functools.cache
def _announce() -> None:
    logging.getLogger("bestline").info(
        "Compiling the fast path for large data. This takes a few seconds, once."
    )
