"""Deep belief networks: scikit-learn estimators, model files, generative uses and ONNX export."""

# First, so that the process gets the C++ runtime that Python's packages were built for. The
# extension might bring an older one from the system, and they would then fail to load.
import sklearn  # noqa: F401

from deepbelief import _core
from deepbelief._anneal import Solution, anneal
from deepbelief._core import InputError, Likelihood
from deepbelief._dbn import DBN, DBNClassifier, DBNRegressor
from deepbelief._messages import DeepbeliefWarning
from deepbelief._model import Model
from deepbelief._onnx import to_onnx
from deepbelief._rbm import RBM
from deepbelief._recommender import Recommender
from deepbelief._training import load, train

__version__ = _core.version
__all__ = [
    "DBN",
    "RBM",
    "DBNClassifier",
    "DBNRegressor",
    "DeepbeliefWarning",
    "InputError",
    "Likelihood",
    "Model",
    "Recommender",
    "Solution",
    "anneal",
    "load",
    "to_onnx",
    "train",
]
