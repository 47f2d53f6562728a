"""Opening a command's files, and what it tells a person meanwhile, on standard error."""

import json
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

import bestline
from bestline.cli.flags import Flags, spelled
from bestline.show.terminal import printable

if TYPE_CHECKING:
    from bestline.reading import Table

_PATIENCE = 0.4  # seconds before a progress bar appears


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


@contextmanager
def opened(files: Sequence[str], reading: Flags) -> Iterator["Table"]:
    """Yield the files as one table, with a progress bar on a terminal if reading takes long."""
    try:
        table = bestline.read(files, **reading)
    except bestline.DataError as error:  # nothing has been read yet, so it is about a flag
        raise click.UsageError(error.worded(spelled)) from None
    logger, handler = logging.getLogger("bestline"), _ToStandardError()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    with ExitStack() as stack:
        stack.callback(logger.removeHandler, handler)
        if sys.stderr.isatty():
            table.progress = _ProgressBar(stack)
        yield table


class _ProgressBar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._started = stack, time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, total: int | None) -> None:
        if self._bar is None and done != total and time.monotonic() - self._started > _PATIENCE:
            from rich import console, progress

            self._bar = progress.Progress(
                "Reading",
                progress.BarColumn(),
                progress.DownloadColumn(),
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._task = self._bar.add_task("", total=total)
            self._stack.enter_context(self._bar)
        if self._bar is not None:
            self._bar.update(self._task, completed=done)


def say_what_was_read(reading: str, used: int, notes: Sequence[str]) -> None:
    said = [f"{reading}; {used:,} row{'s' * (used != 1)} used.", *notes]
    click.echo(printable(" ".join(said)), err=True)


def print_json(results: dict[str, object]) -> None:
    click.echo(json.dumps(results, indent=2, allow_nan=False))
