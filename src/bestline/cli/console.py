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
from bestline.show.document import Advice, Document, Paragraph, as_text
from bestline.show.terminal import printable

if TYPE_CHECKING:
    from bestline.reading import Table

_PATIENCE = 0.4  # seconds before a progress bar appears


class _ToStandardError(logging.Handler):
    """A record with the share of some work that is `done` moves the bar. Any other is printed."""

    def __init__(self, bar: "_ProgressBar | None") -> None:
        super().__init__()
        self._bar = bar

    def emit(self, record: logging.LogRecord) -> None:
        if not hasattr(record, "done"):
            print(record.getMessage(), file=sys.stderr)
        elif self._bar:
            self._bar.show(record.getMessage(), record.done, 1, f"{record.done:.0%}")


@contextmanager
def opened(files: Sequence[str], reading: Flags) -> Iterator["Table"]:
    """Yield the files as one table, with a progress bar on a terminal if the work takes long."""
    try:
        table = bestline.read(files, **reading)
    except bestline.DataError as error:  # nothing has been read yet, so it is about a flag
        raise click.UsageError(error.worded(spelled)) from None
    with ExitStack() as stack:
        table.progress = bar = _ProgressBar(stack) if sys.stderr.isatty() else None
        logger, handler = logging.getLogger("bestline"), _ToStandardError(bar)
        logger.setLevel(logging.DEBUG if bar else logging.INFO)
        logger.addHandler(handler)
        stack.callback(logger.removeHandler, handler)
        yield table


class _ProgressBar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._started = stack, time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, total: int | None) -> None:
        self.show("Reading", done, total, f"{done / 1e6:,.0f} MB")

    def show(self, work: str, done: float, total: float | None, amount: str) -> None:
        if self._bar is None and done != total and time.monotonic() - self._started > _PATIENCE:
            from rich import console, progress

            self._bar = progress.Progress(
                "{task.description}",
                progress.BarColumn(),
                "{task.fields[amount]}",
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._stack.enter_context(self._bar)
        if self._bar is None:
            return
        tasks = self._bar.tasks
        if tasks and (tasks[0].description != work or tasks[0].finished):
            self._bar.remove_task(tasks[0].id)
        if not self._bar.tasks:
            self._bar.add_task(work, total=total, amount=amount)
        self._bar.update(self._bar.task_ids[0], completed=done, amount=amount)


def say_what_was_read(
    reading: str, used: int, notes: Sequence[str], are_in_report: bool = False
) -> None:
    are_seen = are_in_report and sys.stdout.isatty()
    said = [f"{reading}; {used:,} row{'s' * (used != 1)} used.", *(() if are_seen else notes)]
    click.echo(printable(" ".join(said)), err=True)


def report_text(document: Document) -> str:
    """Return a report whose advice names the flags that follow it, if this command has them."""
    ours = click.get_current_context().params

    def with_flags(line: str) -> str:
        mends = [m for m in line.mends if m.option in ours] if isinstance(line, Advice) else []
        return f"{line} Try {' '.join(map(spelled, mends))}." if mends else line

    return as_text(
        [
            Paragraph(list(map(with_flags, b.lines)), b.style) if isinstance(b, Paragraph) else b
            for b in document
        ]
    )


def print_json(results: dict[str, object]) -> None:
    click.echo(json.dumps(results, indent=2, allow_nan=False))
