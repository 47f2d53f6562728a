"""From a call's arguments to a source of batches."""

import os
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bestline.column import Column
from bestline.errors import DataError
from bestline.ledger import POSITIONS
from bestline.options import DEFAULTS, Options
from bestline.reading import Table, read
from bestline.rows import choosing, frames
from bestline.rows.batch import Batch, Names, Source, Unwanted, Weighting
from bestline.rows.values import column_from, is_scalar, library_of

PRESETS: dict[str, Weighting] = {"1/x": "1/x", "1/x2": "1/x2", "1/x^2": "1/x2", "1/x²": "1/x2"}
_X_AND_Y = Names("x", "y")


def source_of(
    x: object,
    y: object,
    data: object,
    options: Options,
    extras: Mapping[str, object] | None = None,
    keys: Sequence[object] = (),
) -> Source:
    """Pair up the arguments. `extras` maps the roles of further numbers to what was given."""
    is_bare = data is None and options is DEFAULTS and not (extras or keys)
    if is_bare and type(x) is type(y) is np.ndarray:  # the commonest call, in a microsecond
        batch = _batch(_X_AND_Y, [column_from(x, "x"), column_from(y, "y")], None)
        return Source(_X_AND_Y, None, options, lambda: (batch,))
    numbers: dict[str, object] = {"x": x, "y": y}
    weighting: Weighting = None
    if options.sigma is not None:
        weighting, numbers["sigma"] = "sigma", options.sigma
    elif isinstance(options.weights, str) and options.weights in PRESETS:
        weighting = PRESETS[options.weights]
    elif options.weights is not None:
        weighting, numbers["weights"] = "weights", options.weights
    numbers |= extras or {}
    if data is not None and (table := _table_of(data)) is not None:
        return _file_source(table, numbers, keys, weighting, options)
    return _memory_source(data, numbers, keys, weighting, options)


def _table_of(data: object) -> Table | None:
    """Return `data` as a lazy table if it is one, a path, or a list of paths."""
    if isinstance(data, Table):
        return data
    given = data if isinstance(data, list | tuple) and data else [data]
    paths = [path for path in given if isinstance(path, str | os.PathLike)]
    return read(paths) if len(paths) == len(given) else None


def _memory_source(
    data: object,
    numbers: dict[str, object],
    keys: Sequence[object],
    weighting: Weighting,
    options: Options,
) -> Source:
    values, conditions = [*numbers.values(), *keys], list(choosing.conditions_of(options))
    roles = [*numbers, *(f"key_{k + 1}" if keys[1:] else "key" for k in range(len(keys)))]
    count, found = len(numbers), [""] * len(values)
    if data is not None:
        values[2:count] = [frames.column_or_number(item, data) for item in values[2:count]]
        values, found = frames.take_columns(data, values + conditions)
    elif conditions:
        raise DataError("names columns, so pass data= as well, or give a mask", option="where")
    labels = [
        label or _own_name(value) or role
        for value, label, role in zip(values, found, roles, strict=False)
    ]
    index = frames.shared_index([data, *values, options.where], ["data", *labels, *conditions])

    unwanted: Unwanted = ()
    if options.exclude or options.where is not None:
        values[0] = values[0] if hasattr(values[0], "__len__") else list(values[0])  # type: ignore[call-overload]
        choosing.check_positions(options.exclude, size := len(values[0]))  # type: ignore[arg-type]
        unwanted = choosing.by_row(options, values[len(roles) :], POSITIONS, size)
    columns = [_column(values[0], labels[0], unwanted), _column(values[1], labels[1], unwanted)]
    for value, label in zip(values[2:count], labels[2:count], strict=True):
        columns.append(_column(value, label, unwanted, len(columns[0].values)))
    names = _names(labels, count, weighting)
    batch = _batch(names, columns, weighting, values[count : len(roles)])
    if unwanted := unwanted + choosing.by_x(options, batch.x, names.x):
        batch = batch._replace(unwanted=unwanted)
    is_pandas = library_of(values[0]) == "pandas" or library_of(values[1]) == "pandas"
    library = library_of(data) or ("pandas" if is_pandas else "")
    return Source(names, weighting, options, lambda: (batch,), library, index)


def _own_name(values: object) -> str | None:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else None


def _column(values: object, name: str, unwanted: Unwanted = (), size: int | None = None) -> Column:
    """Return a column. Given a `size`, one number stands for every row."""
    if size is not None and is_scalar(values) and not isinstance(values, str):
        one = column_from(np.asarray(values).reshape(1), name)
        return one._replace(values=np.repeat(one.values, size))
    try:
        return column_from(values, name)
    except DataError:
        if not unwanted or is_scalar(values) or len(values) != len(unwanted[0][1]):  # type: ignore[arg-type]
            raise
    gone = np.logical_or.reduce([mask for _, mask in unwanted])  # these need not be readable
    return column_from([None if g else v for v, g in zip(values, gone, strict=True)], name)  # type: ignore[call-overload]


def _names(labels: Sequence[str], count: int, weighting: Weighting) -> Names:
    """The first `count` labels are those of numbers, and the rest those of keys."""
    x, y, *extras = labels[:count]
    w = extras.pop(0) if weighting in ("weights", "sigma") else None
    return Names(x, y, w, tuple(extras), tuple(labels[count:]))


def _batch(
    names: Names, columns: list[Column], weighting: Weighting, keys: Sequence[object] = ()
) -> Batch:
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
    w = None if weighting is None else x if names.w is None else others.pop(0)
    if w is x and x.kind != "number":
        raise DataError(f"weights of {weighting} need numbers as x, not {x.kind}s; give a column")
    if not keys:
        return Batch(x, y, w, tuple(others))
    from bestline.rows.keys import key_from

    named = zip(keys, names.keys, strict=True)
    return Batch(x, y, w, tuple(others), tuple(key_from(*key, len(x.values)) for key in named))


def _file_source(
    table: Table,
    numbers: dict[str, object],
    keys: Sequence[object],
    weighting: Weighting,
    options: Options,
) -> Source:
    constants = {role: value for role, value in numbers.items() if isinstance(value, float)}
    wanted = [value for role, value in numbers.items() if role not in constants]
    if not all(item is None or frames.is_name(item) for item in (*wanted, *keys)):
        raise DataError("with a file as data, give each column by its name or position")
    if not (options.where is None or isinstance(options.where, Mapping)):
        problem = "cannot be a mask with a file as data; give a mapping such as {'kind': 'A'}"
        raise DataError(problem, option="where")
    texts = [*keys, *choosing.conditions_of(options)]
    selection = table.select(wanted[0], wanted[1], wanted[2:], texts, options.exclude)  # type: ignore[arg-type]
    for item, name in zip(wanted[2:], selection.names[2:], strict=False):
        is_x_or_y = name in selection.names[:2] or str(item) in map(str, wanted[:2])
        if is_x_or_y and str(item).isdigit() and str(item) != name:
            raise DataError(f"column {item} is already x or y; for the number, write {item}.0")
    found = iter(selection.names)
    labels = [role if role in constants else next(found) for role in numbers]
    names = _names(labels + [next(found) for _ in keys], len(numbers), weighting)

    def batches() -> Iterator[Batch]:
        for block in selection.blocks():
            cells, columns, size = iter(block.columns), [], block.size
            for role, label in zip(numbers, labels, strict=True):
                given = constants[role] if role in constants else next(cells)
                columns.append(_column(given, label, size=size))
            batch = _batch(names, columns, weighting, [next(cells) for _ in keys])
            unwanted = choosing.by_row(options, list(cells), block.places, size)
            unwanted += choosing.by_x(options, batch.x, names.x, selection.options)
            yield batch._replace(places=block.places, unwanted=unwanted, ledger=block.ledger)

    return Source(names, weighting, options, batches, "", None, selection, table.rereadable)
