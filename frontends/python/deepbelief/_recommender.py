"""An RBM over ratings."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deepbelief import _core
from deepbelief._results import to_frame
from deepbelief._settings import PathLike, Runtime
from deepbelief._tables import Frame, Rows, is_path, to_data

USUAL_COLUMNS = ("user", "item", "rating")


class Recommender:
    """What a description with a `ratings` layer trains. Rows are user, item and rating."""

    def __init__(self, native: _core.Recommender, runtime: Runtime) -> None:
        self._native = native
        self._runtime = runtime

    def save(self, path: PathLike) -> None:
        """Writes a model file that the `dbn` command opens too."""
        self._native.save(path)

    def summary(self) -> str:
        """The numbers of users, items and ratings, and the settings."""
        return self._native.summary()

    def predict(self, pairs: Rows) -> NDArray[np.float64]:
        """The expected rating of each row's user and item."""
        return np.array(self._native.predict(self._data(pairs)))

    def evaluate(self, ratings: Rows) -> dict[str, float]:
        """RMSE and R2, beside those of the mean rating."""
        return self._native.evaluate(self._data(ratings))

    def recommend(self, users: Rows, n: int = 10) -> Frame:
        """The best `n` unrated items of each user, as `user`, `item` and `prediction`.

        `users` is a list of users, or rows that may also hold the ratings of new ones.
        """
        if not is_path(users) and np.ndim(users) == 1:
            users = pd.Series(users).to_frame(0)
        return to_frame(self._native.recommend(self._data(users), n))

    def report(self, ratings: Rows = None, *, title: str = "", seed: int = 1) -> str:
        """The HTML page of `dbn report`."""
        data = None if ratings is None else self._data(ratings)
        return self._native.report(data, title, [], seed).decode(errors="replace")

    def _data(self, rows: Rows) -> _core.Data:
        return to_data(rows, self._runtime.native(), expected_names=USUAL_COLUMNS)
