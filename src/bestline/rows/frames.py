"""Dataframes and mappings: take columns out by name, and hand tables back in the same kind."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bestline.errors import DataError
from bestline.reading.names import find_column
from bestline.rows.values import library_of

_WORTH_THREADS = 2_000_000  # rows; Polars starts a pool to seek NaN in a whole frame


def names_in(data: Any) -> list[Any]:
    library = library_of(data)
    if library == "polars" and hasattr(data, "collect_schema"):
        return list(data.collect_schema() if hasattr(type(data), "collect") else data.columns)
    if isinstance(data, Mapping):
        return list(data)
    if library == "pyarrow" and hasattr(data, "column_names"):
        return list(data.column_names)
    if library in ("pandas", "dask") and hasattr(data, "columns"):
        return list(np.asarray(data.columns).tolist())
    if isinstance(data, np.ndarray) and data.dtype.names:
        return list(data.dtype.names)
    raise DataError(
        f"data is a {type(data).__name__}; give a dataframe, a mapping of columns, or a file's path"
    )


def label_of(wanted: str | int, labels: list[Any]) -> Any:
    """Return the one label that `wanted` means."""
    if wanted not in labels:
        numbered = any(isinstance(label, int) for label in labels)
        if numbered and isinstance(wanted, int):  # as a position it could mean another column
            raise DataError(f"no column is labelled {wanted}; the labels are {labels!r:.200}")
        wanted = labels[find_column(wanted, [str(label) for label in labels])]
    if labels.count(wanted) > 1:
        raise DataError(f"{labels.count(wanted)} columns are called {wanted!r}; rename one")
    return wanted


def take_columns(data: Any, wanted: list[Any]) -> list[tuple[Any, str | None]]:
    """Replace each name with its column and label. Anything else is passed through, unnamed."""
    labels = names_in(data)
    chosen = {k: label_of(item, labels) for k, item in enumerate(wanted) if is_name(item)}
    if hasattr(type(data), "collect"):
        data = data.select(*dict.fromkeys(chosen.values())).collect()
    return [
        (data[chosen[k]], str(chosen[k])) if k in chosen else (item, None)
        for k, item in enumerate(wanted)
    ]


def column_or_number(item: Any, data: Any) -> Any:
    """In a frame, sigma=2 is the number, unless a column has that label."""
    return float(item) if isinstance(item, int) and item not in names_in(data) else item


def is_name(item: object) -> bool:
    return isinstance(item, str | int)


def table(columns: Mapping[str, Any], library: str, index: Any = None) -> Any:
    """Return a pandas or PyArrow table if `library` says so, else Polars. NaN becomes null."""
    if library == "pandas":
        import pandas as pd

        return pd.DataFrame(dict(columns), index=index, copy=False)
    import polars as pl

    if len(next(iter(columns.values()))) > _WORTH_THREADS:
        frame = pl.DataFrame(dict(columns), nan_to_null=True)
    else:
        frame = pl.DataFrame([pl.Series(k, v, nan_to_null=_has_nan(v)) for k, v in columns.items()])
    if library == "pyarrow" and pl.Object in frame.dtypes:
        raise DataError("a PyArrow table cannot hold keys of mixed types; give them one type")
    return frame.to_arrow() if library == "pyarrow" else frame


def _has_nan(values: Any) -> bool:
    is_floats = isinstance(values, np.ndarray) and values.dtype.kind == "f"
    return is_floats and bool(np.isnan(values.min(initial=0)))
