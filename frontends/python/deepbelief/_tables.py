"""Arrays, sparse matrices and DataFrames as the library's tables."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from deepbelief import _core
from deepbelief._settings import existing

Rows: TypeAlias = Any
"""An array, a sparse matrix or a DataFrame; outside the estimators also a data file's path."""
Frame: TypeAlias = Any  # of pandas, which has no types
Series: TypeAlias = Any
Array: TypeAlias = NDArray[Any]
Coded: TypeAlias = tuple[list[str], NDArray[np.int32], bool]

NUMBER_KINDS = "buif"
LARGEST_EXACT = 2**53


def is_path(rows: Rows) -> bool:
    return isinstance(rows, str | os.PathLike)


def header_of(rows: Rows) -> list[str]:
    """Empty unless every column is named by a text."""
    names = list(getattr(rows, "columns", []))
    if not all(isinstance(name, str) for name in names):
        return []
    if len(set(names)) < len(names):
        raise ValueError(f"the column {pd.Series(names).mode()[0]!r} is there more than once")
    return names


def _coded(column: Series, literal: bool = False) -> Coded:
    # As objects 1 and True are equal, and a list has no hash.
    texts = column.map(str, na_action="ignore") if column.dtype == object else column
    codes, levels = pd.factorize(texts)
    return [str(level) for level in levels], codes.astype(np.int32), literal


def _column(column: Series) -> Array | Coded:
    kind = column.dtype.kind
    if kind == "c":
        raise ValueError(f"Complex data not supported, as in the column {column.name!r}")
    if kind not in NUMBER_KINDS:
        return _coded(column)
    numbers = np.ascontiguousarray(column.to_numpy(np.float64, na_value=np.nan))
    return _coded(column) if kind in "ui" and (abs(numbers) >= LARGEST_EXACT).any() else numbers


def _frame_table(frame: Frame, names: list[str]) -> _core.Table:
    types = set(frame.dtypes)
    if len(types) == 1 and all(isinstance(t, np.dtype) and t.kind in NUMBER_KINDS for t in types):
        values = frame.to_numpy()
        # Blanks mean more in a table than in an array: 1 or blank is a tick box.
        if values.dtype.kind != "f" or not np.isnan(values).any():
            return _array_table(values, names)
    return _core.Table.of_columns(names, [_column(c) for _, c in frame.infer_objects().items()])


def _array_table(array: Array, names: list[str]) -> _core.Table:
    native = np.float64 if array.itemsize > 8 else array.dtype.newbyteorder("=")
    return _core.Table.of_array(np.require(array, native, ["C", "A"]), array.dtype.kind, names)


def _sparse_table(matrix: Rows, first_index: int) -> _core.Table:
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    if rows.shape[1] > np.iinfo(np.int32).max:
        raise ValueError(f"a sparse matrix must have under 2**31 columns, not {rows.shape[1]}")
    return _core.Table.of_sparse(
        rows.shape[1],
        np.ascontiguousarray(rows.indptr, np.int64),
        np.ascontiguousarray(rows.indices, np.int32),
        np.ascontiguousarray(rows.data, np.float32),
        first_index,
    )


def to_table(rows: Rows, names: list[str] | None = None, first_index: int = 1) -> _core.Table:
    """A C-ordered array of numbers is read where it lies."""
    names = header_of(rows) if names is None else names
    if not sparse.issparse(rows) and not isinstance(rows, pd.DataFrame):
        rows = as_array(rows)
    if rows.ndim < 2 or 0 in rows.shape:
        raise ValueError(f"expected rows and columns, but got the shape {rows.shape}")
    if isinstance(rows, pd.DataFrame):
        return _frame_table(rows, names)
    if rows.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if sparse.issparse(rows):
        return _sparse_table(rows, first_index)
    if rows.dtype.kind in NUMBER_KINDS:
        return _array_table(rows, names)
    return _frame_table(pd.DataFrame(rows), names)


def column_kinds(rows: Rows, net: _core.Description) -> dict[str, object]:
    """Settings for what the type of `rows` says of their columns, where `net` does not."""
    if isinstance(rows, pd.DataFrame):
        names = header_of(rows) or [f"x{place + 1}" for place in range(rows.shape[1])]
        coded = [n for n, t in zip(names, rows.dtypes, strict=True) if t == "category"]
        unsaid = [name for name in coded if name not in (*net.numeric, *net.categorical)]
        return {"data.categorical": [*net.categorical, *unsaid]} if unsaid else {}
    is_plain = isinstance(rows, np.ndarray) and rows.dtype.kind in NUMBER_KINDS
    # None of an array's columns is an ID, whatever it looks like.
    return {"data.numeric": "*"} if is_plain and not net.categorical else {}


def as_array(values: ArrayLike) -> Array:
    """Unlike np.asarray, it keeps masked cells and the NaN of ["a", np.nan] missing."""
    array = np.asarray(values)
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        return np.where(
            values.mask, np.nan, array if array.dtype.kind == "f" else array.astype(object)
        )
    is_mixed = array.dtype.kind == "U" and not isinstance(values, np.ndarray)
    return np.asarray(values, object) if is_mixed else array


def target_names(y: ArrayLike) -> list[str]:
    name = getattr(y, "name", None)
    return [name] if isinstance(name, str) else header_of(y)


def label_table(y: ArrayLike, names: list[str]) -> _core.Table:
    """Only None and NaN are missing labels; "NA" is a class."""
    frame = y if isinstance(y, pd.DataFrame) else pd.DataFrame(as_array(y))
    return _core.Table.of_columns(
        names,
        [
            _column(column) if column.dtype.kind in "uif" else _coded(column, literal=True)
            for _, column in frame.infer_objects().items()
        ],
    )


def weights_of(sample_weight: ArrayLike | None) -> NDArray[np.float32] | None:
    if sample_weight is None:
        return None
    weights = np.ascontiguousarray(sample_weight, np.float32)
    if weights.ndim != 1:
        raise ValueError(f"sample_weight must have one dimension, not the shape {weights.shape}")
    return weights


def to_data(
    rows: Rows,
    runtime: _core.Runtime,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    expected_names: Sequence[str] = (),
    first_index: int = 1,
) -> _core.Data:
    if is_path(rows):
        read = _core.Data.read(existing(rows), expected_names, runtime)
        table, labels = read.table, read.labels
    else:
        table, labels = to_table(rows, first_index=first_index), None
    if y is not None:
        labels = label_table(y, target_names(y))
    return _core.Data.of(table, labels, weights_of(sample_weight))


def label_text(label: object) -> str:
    """NaN among whole numbers makes floats of them, which a file would not show."""
    is_whole = isinstance(label, float | np.floating) and label.is_integer()
    return str(label).removesuffix(".0") if is_whole else str(label)
