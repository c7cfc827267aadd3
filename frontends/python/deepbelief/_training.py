"""The two ways to a model that need no estimator."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from deepbelief import _core
from deepbelief._model import Model
from deepbelief._recommender import USUAL_COLUMNS, Recommender
from deepbelief._settings import (
    Description,
    PathLike,
    PluginPath,
    Runtime,
    Settings,
    assign,
    existing,
    read_description,
)
from deepbelief._tables import Rows, column_kinds, to_data


def load(
    path: PathLike, *, n_jobs: int | None = None, plugin_path: PluginPath = None
) -> Model | Recommender:
    """Opens a model file. Unit plugins come from `plugin_path`, and never from the file."""
    runtime = Runtime.of(n_jobs, plugin_path)
    native = _core.load(existing(path), runtime.native())
    if isinstance(native, _core.Recommender):
        return Recommender(native, runtime)
    return Model(native, runtime)


def train(
    description: Description,
    X: Rows,
    y: ArrayLike | None = None,
    *,
    target: str | Sequence[str] | None = None,
    settings: Settings | None = None,
    sample_weight: ArrayLike | None = None,
    n_jobs: int | None = None,
    plugin_path: PluginPath = None,
    verbose: bool = False,
) -> Model | Recommender:
    """What `dbn train` does. The target is `y`, or the column `target` of `X`.

    `description` is a YAML file, a YAML text or a dict. `settings` change its keys, as in
    {"pretrain.epochs": 5}.
    """
    if y is not None and target is not None:
        raise ValueError("give y or target, not both")
    net = assign(read_description(description), settings or {})
    net = assign(net, {"data.target": target if y is None else []})
    if not net.is_recommender:
        net = assign(net, column_kinds(X, net))
    runtime = Runtime.of(n_jobs, plugin_path, verbose, net.plugin_folders)
    names = USUAL_COLUMNS if net.is_recommender else net.target
    data = to_data(X, runtime.native(), y, sample_weight=sample_weight, expected_names=names)
    if net.is_recommender:
        return Recommender(_core.Recommender.train(net, data, runtime.native()), runtime)
    return Model(_core.train(net, data, True, runtime.native()), runtime)
