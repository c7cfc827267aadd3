"""Export of the unfolded net, with its stored scaling."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike
from sklearn.utils.validation import check_is_fitted

from deepbelief._model import Model
from deepbelief._network import Network
from deepbelief._rbm import RBM

if TYPE_CHECKING:
    import onnx


def to_onnx(
    model: Model | Network | RBM,
    *,
    layer: str | None = None,
    by_column: bool | None = None,
    dtype: DTypeLike = np.float32,
) -> "onnx.ModelProto":
    """A Model, or a fitted estimator, as an ONNX model that takes unscaled rows.

    The input is the matrix `X`, with every column of the training rows but the target. With
    `by_column`, or if the model reads texts, each column that it reads is an input of its own name
    and of shape [rows, 1]. Numbers come in as `dtype`: float32 or float64.

    The outputs are `label` and `probabilities` for a classifier, and `prediction` for a regressor.
    With `layer`, or without a head, the output is `features`.
    """
    from deepbelief._onnx_net import export  # onnx is optional

    classes = None
    if isinstance(model, Network | RBM):
        check_is_fitted(model)
        model, classes = model.model_, getattr(model, "classes_", None)
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model or an estimator of this package, not {type(model)}")
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, not {dtype}")
    return export(model, layer or "", by_column, np.dtype(dtype), classes)
