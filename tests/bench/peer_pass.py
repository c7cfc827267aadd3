"""What the peers' drivers share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from jobs import STACK
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.float32]
Labels: TypeAlias = NDArray[np.int64]
Array: TypeAlias = Any  # a tensor of a peer, or a tree of them
Pass: TypeAlias = Callable[[], object]

TRANSFORM_BATCH = 1000


def transform_pass(features: Callable[[Rows], Array], rows: Rows) -> Pass:
    result = np.full((len(rows), STACK[-1]), np.nan, np.float32)

    def run() -> None:
        for first in range(0, len(rows), TRANSFORM_BATCH):
            part = slice(first, first + TRANSFORM_BATCH)
            result[part] = features(rows[part])

    return run
