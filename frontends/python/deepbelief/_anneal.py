"""Low states of QUBO, Ising and Max-Cut problems."""

from collections.abc import Mapping
from enum import Enum
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deepbelief import _core
from deepbelief._settings import Runtime, existing
from deepbelief._tables import Rows, is_path

Choice = TypeVar("Choice", bound=Enum)


class Solution(NamedTuple):
    """The best state found, which need not be the lowest of all. A cut is minus its energy."""

    energy: float
    state: NDArray[np.int64]


def anneal(
    problem: Mapping[tuple[int, int], float] | Rows,
    format: Literal["qubo", "ising", "maxcut"] = "qubo",
    *,
    method: Literal["annealing", "tempering"] = "annealing",
    sweeps: int | None = None,
    replicas: int | None = None,
    hot: float | None = None,
    cold: float | None = None,
    seed: int = 1,
    n_jobs: int | None = None,
) -> Solution:
    """What `dbn anneal` does, for a file, a square matrix or a dict {(i, j): weight}.

    In memory, variables count from 0. All terms add up, so a QUBO's matrix Q gives x'Qx; but a
    symmetric matrix under "maxcut" is an adjacency matrix, whose edges count once.
    """
    terms = _problem(problem, _choice(_core.ProblemFormat, format))
    search = _choice(_core.AnnealMethod, method)
    runtime = Runtime.of(n_jobs, None).native()
    energy, state = _core.anneal(terms, search, sweeps, replicas, hot, cold, seed, runtime)
    return Solution(energy, np.array(state))


def _choice(choices: type[Choice], name: str) -> Choice:
    if name not in choices.__members__:
        raise ValueError(f"expected one of {', '.join(choices.__members__)}, not {name!r}")
    return choices[name]


def _problem(given: Rows, form: _core.ProblemFormat) -> _core.Problem:
    if is_path(given):
        return _core.Problem.read(existing(given), form)
    if isinstance(given, Mapping) and not sparse.issparse(given):
        pairs, weights, size = np.array(list(given)), list(given.values()), 0
        if pairs.ndim != 2 or pairs.dtype.kind not in "iu":
            raise ValueError("expected terms whose keys are pairs of whole numbers")
    else:
        matrix = sparse.coo_array(given, dtype=np.float64)
        size = matrix.shape[0]
        if matrix.shape != (size, size):
            raise ValueError(f"expected a square matrix, not the shape {matrix.shape}")
        if form is _core.ProblemFormat.maxcut and (matrix != matrix.T).nnz == 0:
            matrix = sparse.triu(matrix, format="coo")
        pairs, weights = np.c_[matrix.row, matrix.col], matrix.data
    return _core.Problem.of(
        form, np.ascontiguousarray(pairs, np.int64), np.ascontiguousarray(weights, float), size
    )
