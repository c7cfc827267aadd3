"""Python's arguments as the library's descriptions and runtimes."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Self, TypeAlias

import joblib
import numpy as np
from sklearn.utils import check_random_state

from deepbelief import _core

PathLike: TypeAlias = str | os.PathLike[str]
PluginPath: TypeAlias = PathLike | Sequence[PathLike] | None
Description: TypeAlias = PathLike | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any]
Units: TypeAlias = str | Mapping[str, Any]
RandomState: TypeAlias = int | np.random.RandomState | None


@dataclass(frozen=True)
class Runtime:
    """Where work runs. None of it is stored in a model file."""

    n_jobs: int | None
    plugin_path: tuple[Path, ...]
    verbose: bool

    def __post_init__(self) -> None:
        jobs = self.n_jobs
        if jobs is not None and (not isinstance(jobs, Integral) or jobs == 0):
            raise ValueError(f"n_jobs must be None or a whole number other than 0, not {jobs!r}")

    @classmethod
    def of(
        cls,
        n_jobs: int | None,
        plugin_path: PluginPath,
        verbose: int = 0,
        first_folders: Sequence[Path] = (),
    ) -> Self:
        given = [plugin_path] if isinstance(plugin_path, str | os.PathLike) else plugin_path or []
        folders = [*first_folders, *given]
        # An empty entry never stands for the working directory.
        return cls(n_jobs, tuple(Path(f).absolute() for f in folders if f != ""), bool(verbose))

    def native(self) -> _core.Runtime:
        return _core.Runtime(self._threads(), self.plugin_path, self.verbose)

    def _threads(self) -> int:
        if self.n_jobs is None:
            # joblib sets this in its workers, so that together they fit the cores.
            limit = os.environ.get("OMP_NUM_THREADS", "")
            return int(limit) if limit.isdecimal() else 0
        return int(self.n_jobs if self.n_jobs > 0 else max(joblib.cpu_count() + 1 + self.n_jobs, 1))


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a description cannot hold {value!r}")


def _to_yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain)


def read_description(description: Description) -> _core.Description:
    """From a YAML file, a YAML text, or the same as a dict."""
    if isinstance(description, Mapping):
        return _core.Description.parse(_to_yaml(description), "")
    # Unlike Path.is_file, this takes a text that is too long for a file's name.
    is_file = os.path.isfile(description)  # noqa: PTH113
    if isinstance(description, str) and ":" in description and not is_file:
        return _core.Description.parse(description, "description")
    return _core.Description.read(existing(description))


def flattened(settings: Settings) -> dict[str, object]:
    """{"pretrain": {"epochs": 5}} as {"pretrain.epochs": 5}. None sets nothing."""
    flat: dict[str, object] = {}
    for key, value in settings.items():
        is_section = isinstance(value, Mapping) and "." not in key
        flat |= {f"{key}.{k}": v for k, v in value.items()} if is_section else {key: value}
    return {key: value for key, value in flat.items() if value is not None}


def assign(description: _core.Description, settings: Settings) -> _core.Description:
    return description.assign([f"{k}={_to_yaml(v)}" for k, v in flattened(settings).items()])


def draw_seed(random_state: RandomState) -> int:
    return int(check_random_state(random_state).randint(2**31))


def seed_for(random_state: RandomState, description: Description | None) -> int | None:
    """A whole number is the seed itself, as in `dbn train --seed`. None leaves a description's."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return None if random_state is None and description is not None else draw_seed(random_state)


def existing(path: PathLike) -> Path:
    """Raises the usual OSError for a file that is not there."""
    Path(path).stat()
    return Path(path)
