"""One RBM, with the interface of scikit-learn's BernoulliRBM."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from deepbelief import _core
from deepbelief._messages import warn
from deepbelief._model import Model
from deepbelief._settings import (
    Description,
    PathLike,
    PluginPath,
    RandomState,
    Runtime,
    Settings,
    Units,
    assign,
    draw_seed,
    read_description,
    seed_for,
)
from deepbelief._tables import Rows, to_table, weights_of

SURVEYED_ROWS = 4096
BERNOULLI_RBM = {
    "algorithm": "pcd",
    "schedule": "constant",
    "momentum": 0,
    "weight_decay": 0,
}


@dataclass(eq=False, repr=False)
class RBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A restricted Boltzmann machine that takes its columns as they are.

    By default it is BernoulliRBM: persistent CD with a constant rate, no momentum and no decay.

    Parameters
    ----------
    n_components, learning_rate, batch_size, n_iter, verbose, random_state
        As in BernoulliRBM.
    visible_units, hidden_units : str or dict
        Unit types, such as "gaussian" or {"type": "binomial", "trials": 8}.
    description : path, YAML text or dict
        A net of one `rbm`. It replaces the size, rate, batch, length and units above.
    settings : dict
        Any other keys of a description, as in {"pretrain.momentum": 0.9}.
    n_jobs : int
        Threads; None is every core.
    plugin_path : path or list of paths
        Folders with unit plugins.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
    intercept_hidden_, intercept_visible_ : arrays
        These three are the RBM: once it is fitted, every method follows a change to them.
    model_ : Model
        For the generative uses.
    """

    n_components: int = 256
    _: KW_ONLY
    learning_rate: float = 0.1
    batch_size: int = 10
    n_iter: int = 10
    verbose: int = 0
    random_state: RandomState = None
    visible_units: Units = "bernoulli"
    hidden_units: Units = "bernoulli"
    description: Description | None = None
    settings: Settings | None = None
    n_jobs: int | None = None
    plugin_path: PluginPath = None

    def fit(
        self, X: Rows, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Trains from nothing. `y` is ignored."""
        self.__dict__.pop("components_", None)
        rbm, data = self._start(X, sample_weight)
        self._keep(rbm, rbm.fit(data))
        return self

    def partial_fit(
        self, X: Rows, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """One more pass over `X`, in batches of `batch_size`. `y` is ignored."""
        if self.__sklearn_is_fitted__():
            self._text, self._folders = self._describe()
            rbm, data = self._native(), self._data(X, sample_weight)
        else:
            rbm, data = self._start(X, sample_weight)
        tensors = self._tensors(rbm) if hasattr(self, "components_") else {}
        self._keep(rbm, rbm.partial_fit(tensors, data, draw_seed(self.random_state_)))
        return self

    def transform(self, X: Rows) -> NDArray[np.float32]:
        """The hidden units' means: P(h = 1 | v) for Bernoulli units."""
        rbm = self._fitted()
        return rbm.transform(self._tensors(rbm), self._data(X))

    def gibbs(self, v: Rows) -> NDArray[Any]:
        """The visible states after one Gibbs step from `v`, which may be a single row."""
        rbm = self._fitted()
        is_row = not sparse.issparse(v) and np.ndim(v) == 1
        data = self._data(np.reshape(v, (1, -1)) if is_row else v)
        states = rbm.gibbs(self._tensors(rbm), data, draw_seed(self.random_state_))
        return (states[0] if is_row else states).astype(bool if rbm.is_binary else np.float32)

    def score_samples(self, X: Rows) -> NDArray[np.float64]:
        """Each row's pseudo-likelihood: the exact value that BernoulliRBM estimates at random."""
        rbm = self._fitted()
        return np.array(rbm.flip_scores(self._tensors(rbm), self._data(X)))

    @property
    def model_(self) -> Model:
        rbm = self._fitted()
        means = to_table(self._means, list(getattr(self, "feature_names_in_", [])))
        return Model(rbm.model(self._tensors(rbm), means), self._runtime())

    def save(self, path: PathLike) -> None:
        """Writes a model file for `load` and the `dbn` command."""
        self.model_.save(path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_") and hasattr(self, "_state")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _describe(self, seed: int | None = None) -> tuple[str, list[Path]]:
        description = self.description or {
            "layers": [
                {"type": "input", "units": self.visible_units},
                {"type": "rbm", "size": self.n_components, "units": self.hidden_units},
            ],
            "pretrain": BERNOULLI_RBM
            | {"rate": self.learning_rate, "batch": self.batch_size, "epochs": self.n_iter},
        }
        net = assign(read_description(description), {"seed": seed, **(self.settings or {})})
        return net.to_yaml(), net.plugin_folders

    def _start(self, X: Rows, sample_weight: ArrayLike | None) -> tuple[_core.BareRbm, _core.Data]:
        self._state: dict[str, NDArray[np.float32]] = {}
        self._text, self._folders = self._describe(seed_for(self.random_state, self.description))
        self.random_state_ = check_random_state(self.random_state)
        rbm = self._native()
        X = self._checked(X, reset=True)
        few = X[:: -(-X.shape[0] // SURVEYED_ROWS)]
        means = np.asarray(few.mean(axis=0), np.float32).reshape(1, -1)
        self._means = sparse.csr_array(means) if sparse.issparse(X) else means
        if rbm.is_binary and (few.min() < 0 or few.max() > 1):
            warn(
                f"X runs from {few.min():g} to {few.max():g}, but binary units model values from "
                "0 to 1; scale it, or choose other visible_units"
            )
        return rbm, _core.Data.of(to_table(X), None, weights_of(sample_weight))

    def _checked(self, X: Rows, reset: bool = False) -> Rows:
        return validate_data(
            self, X, accept_sparse="csr", dtype=(np.float32, np.uint8), reset=reset
        )

    def _data(self, X: Rows, sample_weight: ArrayLike | None = None) -> _core.Data:
        return _core.Data.of(to_table(self._checked(X)), None, weights_of(sample_weight))

    def _runtime(self) -> Runtime:
        return Runtime.of(self.n_jobs, self.plugin_path, self.verbose, self._folders)

    def _native(self) -> _core.BareRbm:
        return _core.BareRbm(_core.Description.parse(self._text, ""), self._runtime().native())

    def _fitted(self) -> _core.BareRbm:
        check_is_fitted(self)
        return self._native()

    def _tensors(self, rbm: _core.BareRbm) -> dict[str, NDArray[np.float32]]:
        public = {
            rbm.weights_name: np.transpose(self.components_),
            rbm.hidden_bias_name: np.atleast_2d(self.intercept_hidden_),
            rbm.visible_bias_name: np.atleast_2d(self.intercept_visible_),
        }
        return self._state | {k: np.ascontiguousarray(v, np.float32) for k, v in public.items()}

    def _keep(self, rbm: _core.BareRbm, tensors: dict[str, NDArray[np.float32]]) -> None:
        self.components_ = tensors.pop(rbm.weights_name).T
        self.intercept_hidden_ = tensors.pop(rbm.hidden_bias_name)[0]
        self.intercept_visible_ = tensors.pop(rbm.visible_bias_name)[0]
        self._state = tensors
