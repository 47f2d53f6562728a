"""From a call's arguments to a source of batches."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bestline.column import Column
from bestline.errors import DataError
from bestline.reading import Selection, Table, read
from bestline.rows import frames
from bestline.rows.batch import Batch, Names, Weighting
from bestline.rows.values import column_from, is_scalar, library_of

_PRESETS: dict[str, Weighting] = {"1/x": "1/x", "1/x2": "1/x2", "1/x^2": "1/x2", "1/x²": "1/x2"}


class Source(NamedTuple):
    names: Names
    weighting: Weighting
    batches: Callable[[], Iterable[Batch]]
    key_names: tuple[str, ...] = ()
    library: str = ""  # of the dataframe or series that came in
    file: Selection | None = None
    repeatable: bool = True


def source_of(
    x: Any,
    y: Any,
    data: Any = None,
    weights: Any = None,
    sigma: Any = None,
    extras: dict[str, Any] | None = None,
    keys: Sequence[Any] = (),
) -> Source:
    """Pair up the arguments. `extras` maps further keywords to what was given for them."""
    numbers: dict[str, Any] = {}
    weighting: Weighting = None
    if sigma is not None:
        if weights is not None:
            raise DataError("give weights (relative) or sigma (known deviations), not both")
        weighting, numbers = "sigma", {"sigma": sigma}
    elif isinstance(weights, str) and weights in _PRESETS:
        weighting = _PRESETS[weights]
    elif weights is not None:
        weighting, numbers = "weights", {"weights": weights}
    if extras:
        numbers |= extras
    if data is not None and (table := table_of(data)) is not None:
        return _file_source(table, x, y, weighting, numbers, keys)
    return _memory_source(data, x, y, weighting, numbers, keys)


def table_of(data: Any) -> Table | None:
    """Return `data` as a lazy table if it is one, a path, or a list of paths."""
    if isinstance(data, Table):
        return data
    paths = data if isinstance(data, list | tuple) and data else [data]
    return read(paths) if all(isinstance(path, str | os.PathLike) for path in paths) else None


def _memory_source(
    data: Any, x: Any, y: Any, weighting: Weighting, numbers: dict[str, Any], keys: Sequence[Any]
) -> Source:
    if data is None and not (numbers or keys) and type(x) is type(y) is np.ndarray:
        batch = _batch(_X_AND_Y, [column_from(x, "x"), column_from(y, "y")], weighting)
        return Source(_X_AND_Y, weighting, lambda: (batch,))

    if data is not None and numbers:
        numbers = {role: frames.column_or_number(item, data) for role, item in numbers.items()}
    given = [x, y, *numbers.values(), *keys]
    roles = ["x", "y", *numbers, *(f"key_{k + 1}" if keys[1:] else "key" for k in range(len(keys)))]
    taken = [(item, None) for item in given] if data is None else frames.take_columns(data, given)
    values = [value for value, _ in taken]
    labels = [
        label or _own_name(value) or role for (value, label), role in zip(taken, roles, strict=True)
    ]
    if library_of(data) != "pandas" or any(label is None for _, label in taken):
        _check_indexes(values, labels)

    count = 2 + len(numbers)
    columns = [column_from(values[0], labels[0]), column_from(values[1], labels[1])]
    for value, label in zip(values[2:count], labels[2:count], strict=True):
        columns.append(_numbers(value, label, len(columns[0].values)))
    names = _names(labels[:count], weighting)
    batch = _batch(names, columns, weighting)._replace(keys=tuple(values[count:]))
    library = library_of(data) or (
        "pandas" if library_of(y) == "pandas" or library_of(x) == "pandas" else ""
    )
    return Source(names, weighting, lambda: (batch,), tuple(labels[count:]), library)


_X_AND_Y = Names("x", "y")


def _own_name(values: Any) -> str | None:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else None


def _check_indexes(values: list[Any], labels: list[str]) -> None:
    indexed = [
        (value.index, label)
        for value, label in zip(values, labels, strict=True)
        if library_of(value) == "pandas" and hasattr(value, "index")
    ]
    for index, label in indexed[1:]:
        if len(index) == len(indexed[0][0]) and not index.equals(indexed[0][0]):
            raise DataError(
                f"the indexes of {indexed[0][1]!r} and {label!r} differ, so their rows may not "
                "belong together; align them, or pass .to_numpy() to pair them by position"
            )


def _numbers(values: Any, name: str, size: int) -> Column:
    """Return a column, where one number stands for every row."""
    if isinstance(values, str) or not is_scalar(values):
        return column_from(values, name)
    one = column_from(np.asarray(values).reshape(1), name)
    return one._replace(values=np.repeat(one.values, size))


def _names(labels: Sequence[str], weighting: Weighting) -> Names:
    if weighting in ("weights", "sigma"):
        return Names(labels[0], labels[1], labels[2], tuple(labels[3:]))
    return Names(labels[0], labels[1], None, tuple(labels[2:]))


def _batch(names: Names, columns: list[Column], weighting: Weighting) -> Batch:
    x, y, *others = columns
    for k in range(1, len(columns)):
        column = columns[k]
        if len(column.values) != len(x.values) or column.kind != "number":
            name = [label for label in (*names[:3], *names.extras) if label is not None][k]
            if column.kind != "number":
                raise DataError(f"{name!r} holds {column.kind}s, which only x may; give numbers")
            raise DataError(
                f"{names.x!r} has {len(x.values)} values and {name!r} has "
                f"{len(column.values)}; give one of each for every point"
            )
    if weighting is None:
        return Batch(names, x, y, None, None, tuple(others))
    if names.w is not None:
        return Batch(names, x, y, weighting, others[0], tuple(others[1:]))
    if x.kind != "number":
        raise DataError(f"weights of {weighting} need numbers as x, not {x.kind}s; give a column")
    return Batch(names, x, y, weighting, x, tuple(others))


def _file_source(
    table: Table, x: Any, y: Any, weighting: Weighting, numbers: dict[str, Any], keys: Sequence[Any]
) -> Source:
    constants = {role: value for role, value in numbers.items() if isinstance(value, float)}
    wanted = [value for role, value in numbers.items() if role not in constants]
    if not all(item is None or frames.is_name(item) for item in (x, y, *wanted, *keys)):
        raise DataError("with a file as data, give each column by its name or position")
    selection = table.select(x, y, wanted, keys)
    for item, name in zip(wanted, selection.names[2:], strict=False):
        is_x_or_y = name in selection.names[:2] or str(item) in (str(x), str(y))
        if is_x_or_y and str(item).isdigit() and str(item) != name:
            raise DataError(f"column {item} is already x or y; for the number, write {item}.0")
    found = iter(selection.names)
    roles = ["x", "y", *numbers]
    labels = [role if role in constants else next(found) for role in roles]
    names = _names(labels, weighting)

    def batches() -> Iterable[Batch]:
        for block in selection.blocks():
            series, size = iter(block.columns), len(block.columns[0])
            columns = [
                _numbers(constants[role] if role in constants else next(series), label, size)
                for role, label in zip(roles, labels, strict=True)
            ]
            yield _batch(names, columns, weighting)._replace(keys=tuple(series), place=block.place)

    return Source(names, weighting, batches, tuple(found), "", selection, table.rereadable)
