"""What the estimators of stacked RBMs share."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from deepbelief import _core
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
    read_description,
    seed_for,
)
from deepbelief._tables import Rows, as_array, column_kinds, header_of, to_table, weights_of


@dataclass(eq=False, repr=False)
class Network(BaseEstimator):
    """Turns keywords into a description, and trains it."""

    hidden_layer_sizes: int | Sequence[int] = (256, 128)
    _: KW_ONLY
    hidden_units: Units | Sequence[Units] | None = None
    visible_units: Units | None = None
    pretrain_epochs: int | None = None
    pretrain_rate: float | None = None
    batch_size: int | None = None
    description: Description | None = None
    settings: Settings | None = None
    random_state: RandomState = None
    n_jobs: int | None = None
    plugin_path: PluginPath = None
    verbose: int = 0

    def save(self, path: PathLike) -> None:
        """Writes a model file for `load` and the `dbn` command."""
        self._fitted().save(path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _usual_units(self, depth: int) -> Units:
        return "bernoulli"

    def _keywords(self) -> dict[str, Any]:
        return {
            "pretrain.epochs": self.pretrain_epochs,
            "pretrain.rate": self.pretrain_rate,
            "pretrain.batch": self.batch_size,
        }

    def _layers(self) -> list[dict[str, Any]]:
        given, units = self.hidden_layer_sizes, self.hidden_units
        sizes = [given] if isinstance(given, int | Integral) else list(given)
        if not sizes:
            raise ValueError("hidden_layer_sizes needs at least one layer")
        if units is None:
            units = [self._usual_units(depth) for depth in range(len(sizes))]
        elif isinstance(units, str | Mapping):
            units = [units] * len(sizes)
        if len(units) != len(sizes):
            raise ValueError(f"got {len(units)} hidden_units for {len(sizes)} hidden_layer_sizes")
        visible = {} if self.visible_units is None else {"units": self.visible_units}
        hidden = [{"type": "rbm", "size": s, "units": u} for s, u in zip(sizes, units, strict=True)]
        return [{"type": "input", **visible}, *hidden]

    def _description(self) -> _core.Description:
        if self.description is None:
            return read_description({"layers": self._layers()})
        if self.hidden_units is not None or self.visible_units is not None:
            raise ValueError("with a description, name the units there")
        return read_description(self.description)

    def _checked(self, X: Rows, reset: bool = False) -> Rows:
        """Texts and missing cells pass, and nothing is converted."""
        rows = X
        if not isinstance(X, pd.DataFrame):
            rows = X if sparse.issparse(X) else as_array(X)
            rows = check_array(rows, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        validate_data(self, X if header_of(X) else rows, reset=reset, skip_check_array=True)
        return rows

    def _train(
        self,
        X: Rows,
        sample_weight: ArrayLike | None,
        net: _core.Description,
        labels: _core.Table | None = None,
        label_names: Sequence[str] | None = None,
    ) -> Model:
        self.__dict__.pop("model_", None)
        rows = self._checked(X, reset=True)
        table = to_table(rows, header_of(X))
        seed = seed_for(self.random_state, self.description)
        net = assign(net, {"seed": seed, **self._keywords(), **(self.settings or {})})
        target = _target_for(table, net, label_names)
        net = assign(net, {"data.target": target, **column_kinds(rows, net)})
        runtime = Runtime.of(self.n_jobs, self.plugin_path, self.verbose, net.plugin_folders)
        data = _core.Data.of(table, labels, weights_of(sample_weight))
        return Model(_core.train(net, data, labels is not None, runtime.native()), runtime)

    def _fitted(self) -> Model:
        check_is_fitted(self)
        model: Model = self.model_
        return model.with_jobs(self.n_jobs)


def _target_for(
    table: _core.Table, net: _core.Description, label_names: Sequence[str] | None
) -> list[str]:
    if label_names is None:
        return [name for name in net.target if table.find(name) is not None]
    # Named labels are all targets, even one whose name is that of an ID; but y wins over X.
    return [] if any(table.find(name) is not None for name in label_names) else list(label_names)
