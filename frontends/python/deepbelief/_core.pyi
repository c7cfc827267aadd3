"""The extension module, built from ../binding. Its arguments are positional."""

import os
from collections.abc import Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NotRequired, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | os.PathLike[str]
_Floats: TypeAlias = NDArray[np.float32]
_Tensors: TypeAlias = dict[str, _Floats]
_Coded: TypeAlias = tuple[list[str], NDArray[np.int32], bool]
_Columns: TypeAlias = dict[str, NDArray[np.float64] | list[str]]

version: str
knee: float
target_block: int
missing_spellings: list[str]

class InputError(ValueError): ...

@final
class Runtime:
    def __init__(self, threads: int, plugin_path: Sequence[_Path], verbose: bool, /) -> None: ...

@final
class Description:
    @staticmethod
    def read(path: _Path, /) -> Description: ...
    @staticmethod
    def parse(yaml: str, source: str, /) -> Description: ...
    def assign(self, assignments: Sequence[str], /) -> Description: ...
    def with_head(self, kind: str, /) -> Description: ...
    def to_yaml(self) -> str: ...
    plugin_folders: list[Path]
    target: list[str]
    numeric: list[str]
    categorical: list[str]
    classifies: bool
    is_recommender: bool

@final
class Table:
    @staticmethod
    def of_array(array: NDArray[Any], kind: str, names: Sequence[str], /) -> Table: ...
    @staticmethod
    def of_sparse(
        columns: int,
        starts: NDArray[np.int64],
        indices: NDArray[np.int32],
        values: _Floats,
        first_index: int,
        /,
    ) -> Table: ...
    @staticmethod
    def of_columns(
        names: Sequence[str], columns: Sequence[NDArray[np.float64] | _Coded], /
    ) -> Table: ...
    def find(self, name: str, /) -> int | None: ...

@final
class Data:
    @staticmethod
    def of(table: Table, labels: Table | None, weights: _Floats | None, /) -> Data: ...
    @staticmethod
    def read(path: _Path, expected_names: Sequence[str], runtime: Runtime, /) -> Data: ...
    table: Table
    labels: Table | None

@final
class Model:
    def __init__(self, model: Model, runtime: Runtime, /) -> None: ...
    @staticmethod
    def from_bytes(content: bytes, runtime: Runtime, /) -> Model: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path, /) -> None: ...
    def predict(self, data: Data, /) -> NDArray[Any]: ...
    def transform(self, data: Data, layer: str, stage: str, /) -> _Floats: ...
    def evaluate(self, data: Data, /) -> dict[str, float]: ...
    def report(
        self, data: Data | None, title: str, names: Sequence[str], seed: int, /
    ) -> bytes: ...
    def summary(self) -> str: ...
    def tensors(self, stage: str, /) -> _Tensors: ...
    classes: list[str]
    label_column: str
    header: list[str]
    first_index: int
    feature_count: int

@final
class Recommender:
    @staticmethod
    def train(description: Description, data: Data, runtime: Runtime, /) -> Recommender: ...
    def save(self, path: _Path, /) -> None: ...
    def predict(self, pairs: Data, /) -> list[float]: ...
    def recommend(self, users: Data, count: int, /) -> _Columns: ...
    def evaluate(self, ratings: Data, /) -> dict[str, float]: ...
    def report(
        self, data: Data | None, title: str, names: Sequence[str], seed: int, /
    ) -> bytes: ...
    def summary(self) -> str: ...

@final
class BareRbm:
    def __init__(self, description: Description, runtime: Runtime, /) -> None: ...
    def fit(self, data: Data, /) -> _Tensors: ...
    def partial_fit(self, tensors: _Tensors, data: Data, seed: int, /) -> _Tensors: ...
    def transform(self, tensors: _Tensors, data: Data, /) -> _Floats: ...
    def gibbs(self, tensors: _Tensors, data: Data, seed: int, /) -> _Floats: ...
    def flip_scores(self, tensors: _Tensors, data: Data, /) -> list[float]: ...
    def model(self, tensors: _Tensors, means: Table, /) -> Model: ...
    is_binary: bool
    weights_name: str
    visible_bias_name: str
    hidden_bias_name: str

@final
class Likelihood:
    method: str
    rows: int
    log_likelihood: float
    log_z: float | None
    error: float | None
    reverse: float | None
    baseline: float
    perplexity: float | None
    caveats: list[str]

class ProblemFormat(Enum):
    qubo = 0
    ising = 1
    maxcut = 2

class AnnealMethod(Enum):
    annealing = 0
    tempering = 1

@final
class Problem:
    @staticmethod
    def read(path: _Path, form: ProblemFormat, /) -> Problem: ...
    @staticmethod
    def of(
        form: ProblemFormat, pairs: NDArray[np.int64], weights: NDArray[np.float64], size: int, /
    ) -> Problem: ...

def anneal(
    problem: Problem,
    method: AnnealMethod,
    sweeps: int | None,
    replicas: int | None,
    hot: float | None,
    cold: float | None,
    seed: int,
    runtime: Runtime,
    /,
) -> tuple[float, list[int]]: ...
def load(path: _Path, runtime: Runtime, /) -> Model | Recommender: ...
def train(description: Description, data: Data, with_head: bool, runtime: Runtime, /) -> Model: ...
def sample(
    model: Model,
    rows: int,
    steps: int,
    given: Mapping[str, str],
    length: int,
    means: bool,
    seed: int,
    temperature: float,
    /,
) -> _Columns: ...
def impute(model: Model, data: Data, steps: int, seed: int, /) -> _Columns: ...
def reconstruct(model: Model, data: Data, /) -> _Columns: ...
def score(model: Model, data: Data, layer: str, /) -> _Columns: ...
def likelihood(
    model: Model,
    data: Data,
    temperatures: int | None,
    chains: int | None,
    reverse: bool,
    seed: int,
    /,
) -> Likelihood: ...
def pseudo_likelihood(model: Model, data: Data, /) -> float: ...

@type_check_only
class ColumnCoding(TypedDict):
    centre: float
    scale: float
    squashed: bool
    gain: float
    offset: float
    levels: list[tuple[str, float | None]]  # empty for a column of numbers

@type_check_only
class BlockCoding(TypedDict):
    sources: list[int]
    columns: list[ColumnCoding]  # empty for a sparse block
    starts: list[int]
    means: list[float]
    scales: list[float]
    clamped: bool
    lowest: float
    highest: float

@type_check_only
class Vertex(TypedDict):
    name: str
    block: int | None  # inputs alone
    units: str
    width: int
    counts: bool
    groups: list[int]
    onnx_mean: str
    bias: NotRequired[_Floats]
    weights: NotRequired[_Tensors]
    constants: NotRequired[dict[str, float | _Floats]]

@type_check_only
class Unfolded(TypedDict):
    vertices: list[Vertex]
    blocks: list[BlockCoding]
    predicts: bool
    columns: list[str]
    target_columns: list[int]
    class_shares: list[float]
    target_means: list[float]
    target_scales: list[float]

def unfold(model: Model, layer: str, /) -> Unfolded: ...
def encode_cells(model: Model, block: int, slot: int, texts: Sequence[str], /) -> _Floats: ...
