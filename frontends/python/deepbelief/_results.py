"""The library's columns as arrays and DataFrames."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from deepbelief._tables import NUMBER_KINDS, Array, Frame, Rows, Series

Columns: TypeAlias = dict[str, Array | list[str]]


def parsed(values: Array | list[str]) -> Array | list[str]:
    """As numbers, if every cell is one."""
    try:
        return np.asarray(pd.to_numeric(values))
    except ValueError:
        return values


def typed(texts: Sequence[str]) -> Array:
    """Labels as booleans or numbers, if nothing is lost that way."""
    words = np.array(texts, dtype=object)
    if set(texts) <= {"False", "True"}:
        return np.asarray(words == "True")
    for kind in (int, float):
        try:
            numbers = [kind(text) for text in texts]
        except ValueError:
            continue
        spelled = zip(numbers, texts, strict=True)
        if all(text in (str(n), str(n).removesuffix(".0")) and n == n for n, text in spelled):
            return np.array(numbers)
    return words


def _with_blanks_missing(texts: list[str]) -> Array:
    filled = np.flatnonzero([text != "" for text in texts])
    cells = pd.Series(typed([texts[row] for row in filled]), filled)
    return np.asarray(cells.reindex(range(len(texts))) if len(filled) else [np.nan] * len(texts))


def to_frame(columns: Columns, like: Rows = None) -> Frame:
    """With the index of `like`, if that is a DataFrame."""
    return pd.DataFrame(
        {
            k: v if isinstance(v, np.ndarray) else _with_blanks_missing(v)
            for k, v in columns.items()
        },
        index=like.index if isinstance(like, pd.DataFrame) else None,
    )


def with_gaps_filled(frame: Frame, columns: Columns) -> Frame:
    """A copy of `frame` whose known cells, and their types, are as they were."""
    filled = frame.copy()
    for place, values in enumerate(columns.values()):
        column = frame.iloc[:, place]
        new = np.asarray(values, object)
        gaps = column.isna().to_numpy() & pd.notna(new) & (new != "")
        if not gaps.any():
            continue
        known = column.dropna().astype(object).infer_objects()
        if known.dtype.kind == "b":
            found = np.array([str(v).lower() in ("true", "yes", "1", "1.0") for v in new[gaps]])
        elif known.dtype.kind in NUMBER_KINDS or known.empty:
            found = np.asarray(parsed(new[gaps]))
        else:
            found = new[gaps]
        cells = column.to_numpy(object, copy=True)
        cells[gaps] = found
        filled.isetitem(place, _as_like(pd.Series(cells, frame.index).infer_objects(), column))
    return filled


def _as_like(cells: Series, column: Series) -> Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return cells.astype(column.dtype) if cells.isin(column.cat.categories).all() else cells
    keeps_type = column.dtype.kind == cells.dtype.kind and column.dtype != object
    return cells.astype(column.dtype) if keeps_type else cells
