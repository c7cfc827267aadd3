"""Stacks of RBMs as scikit-learn estimators. docs/python.md describes their parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from deepbelief import _core
from deepbelief._network import Network
from deepbelief._settings import Units, assign, flattened
from deepbelief._tables import (
    Array,
    Rows,
    as_array,
    label_table,
    label_text,
    target_names,
    weights_of,
)


class DBN(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Network):
    """Features from a stack of RBMs, which is pretrained greedily and needs no labels.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int
    hidden_units : unit type, or one for each layer
        A name such as "relu", or a dict such as {"type": "binomial", "trials": 8}.
    visible_units : unit type
        By default numbers, flags and categories each get their own.
    pretrain_epochs, pretrain_rate, batch_size
        None is the description's value, or else one chosen from the data.
    description : path, YAML text or dict
        Any graph of layers, in place of `hidden_layer_sizes` and the units.
    settings : dict
        Any other keys of a description, as in {"pretrain.algorithm": "pcd"}.
    random_state : int, RandomState or None
    n_jobs : int
        Threads; None is every core.
    plugin_path : path or list of paths
        Folders with unit plugins.
    verbose : int
        Whether to print the choices made, and each epoch.

    Attributes
    ----------
    model_ : Model
        For the generative uses, and other layers' outputs.
    """

    def fit(
        self, X: Rows, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Pretrains on `X`. `y` is ignored."""
        self.model_ = self._train(X, sample_weight, self._description())
        self._n_features_out = self.model_.native.feature_count
        return self

    def transform(self, X: Rows) -> NDArray[np.float32]:
        """The means of the last hidden layer."""
        return self._fitted().transform(self._checked(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class Predictor(Network):
    """A stack with a head. Its defaults are those of models/table*.yaml."""

    _head: ClassVar[str]
    _usual_dropout: ClassVar[float]

    finetune_epochs: int | None = None
    finetune_rate: float | None = None
    dropout: float | None = None

    def _usual_units(self, depth: int) -> Units:
        return "relu" if depth == 0 and self._method() == "backprop" else "bernoulli"

    def _method(self) -> str:
        return str(flattened(self.settings or {}).get("finetune.method", "backprop"))

    def _keywords(self) -> dict[str, Any]:
        return super()._keywords() | {
            "finetune.epochs": self.finetune_epochs,
            "finetune.rate": self.finetune_rate,
            "finetune.batch": self.batch_size,
            "finetune.dropout": self.dropout,
        }

    def _description(self) -> _core.Description:
        net = super()._description()
        if self.description is None and self._method() != "up-down":
            net = assign(net, {"finetune.dropout": self._usual_dropout})
        # An RBM that has the target as a parent needs no head to classify.
        return net if net.classifies and self._head == "classifier" else net.with_head(self._head)

    def _targets(self, y: ArrayLike | None) -> Array:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        if isinstance(y, pd.Series) and y.hasnans:
            y = y.astype(object)  # NumPy would turn nullable whole numbers into floats
        return as_array(y)

    def _train_on(
        self, X: Rows, targets: Array, names: list[str], sample_weight: ArrayLike | None
    ) -> None:
        net = self._description()
        width = 1 if targets.ndim == 1 else targets.shape[1]
        names = names or (net.target if len(net.target) == width else [])
        self.model_ = self._train(X, sample_weight, net, label_table(targets, names), names)


@dataclass(eq=False, repr=False, kw_only=True)
class DBNClassifier(ClassifierMixin, Predictor):
    """A stack of RBMs that is pretrained on all rows and fine-tuned on those that have a label.

    None and NaN in `y` mark rows without a label; -1 is a class like any other.

    Parameters
    ----------
    finetune_epochs, finetune_rate, dropout
        None is the description's value, or else one that suits a table.
    class_weight : "balanced" or dict

    The others are those of `DBN`. By default the first layer's units are "relu".

    Attributes
    ----------
    classes_ : array
    model_ : Model
    """

    _head = "classifier"
    _usual_dropout = 0.2

    class_weight: Literal["balanced"] | Mapping[Any, float] | None = None

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        known, labels = self._labelled(y)
        weights = _of_rows(known, weights_of(sample_weight))
        if weights is not None and weights.any():
            known[known], labels = weights != 0, labels[weights != 0]
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(
                f"a classifier needs two classes, but y has {len(self.classes_)} class"
            )
        texts = [label_text(label) for label in self.classes_]
        targets = np.full(len(known), None)
        targets[known] = np.array(texts, object)[codes]
        self._train_on(X, targets, target_names(y), sample_weight)

        places = {text: place for place, text in enumerate(self.model_.native.classes)}
        if merged := [text for text in texts if text not in places]:
            del self.model_
            raise ValueError(f"the class {merged[0]!r} is only another spelling of a second one")
        self._places = np.array([places[text] for text in texts])
        return self

    def predict_proba(self, X: Rows) -> NDArray[np.float32]:
        """Rows x `classes_`."""
        return self._fitted().predict_proba(self._checked(X))[:, self._places]

    def predict(self, X: Rows) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def score(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the rows that have a label."""
        known, labels = self._labelled(y)
        predicted, weights = _of_rows(known, self.predict(X)), _of_rows(known, sample_weight)
        return float(accuracy_score(labels, predicted, sample_weight=weights))

    def _labelled(self, y: ArrayLike) -> tuple[Array, Array]:
        column = column_or_1d(self._targets(y), warn=True)
        known = ~pd.isna(column)
        if not known.any():
            raise ValueError("no row has a label: y holds no class, only None or NaN")
        labels = column[known]
        if labels.dtype == object:
            labels = pd.Series(labels).infer_objects().to_numpy()
        return known, labels

    def _keywords(self) -> dict[str, Any]:
        weights = self.class_weight
        if isinstance(weights, Mapping):
            weights = {label_text(label): weight for label, weight in weights.items()}
        return super()._keywords() | {"finetune.class_weights": weights}


class DBNRegressor(RegressorMixin, Predictor):
    """A stack of RBMs that is pretrained on all rows and fine-tuned on those that have a target.

    `y` may have several columns. None and NaN mark its missing cells.

    The parameters are those of `DBNClassifier`, without `class_weight`.

    Attributes
    ----------
    model_ : Model
    """

    _head = "regressor"
    _usual_dropout = 0.05

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._train_on(X, self._values(y), target_names(y), sample_weight)
        return self

    def predict(self, X: Rows) -> NDArray[np.float64]:
        """One value for each row, or a column for each of several targets."""
        return self._fitted().predict(self._checked(X))

    def score(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R2 on the rows that have all their targets."""
        values = self._values(y)
        known = np.isnan(values).reshape(len(values), -1).sum(axis=1) == 0
        predicted, weights = _of_rows(known, self.predict(X)), _of_rows(known, sample_weight)
        return float(r2_score(values[known], predicted, sample_weight=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _values(self, y: ArrayLike) -> NDArray[np.float64]:
        targets = self._targets(y)
        if targets.dtype == object:
            targets = np.where(pd.isna(targets), np.nan, targets)
        values: NDArray[np.float64] = check_array(
            targets,
            dtype=np.float64,
            ensure_2d=False,
            ensure_all_finite="allow-nan",
            input_name="y",
        )
        return values


def _of_rows(chosen: Array, values: ArrayLike | None) -> Array | None:
    check_consistent_length(chosen, values)
    return None if values is None else np.asarray(values)[chosen]
