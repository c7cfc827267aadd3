"""The rows of the speed table: their work, their data and their targets."""

import gzip
import json
import struct
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

STACK = (500, 500, 2000)
CLASSES = 10
LEVELS = 8  # of each softmax group
MOMENTUM = 0.9
DECAY = 2e-4
DROPOUT = 0.1
INPUT_DROPOUT = 0.2
CHAINS = 100
CHAIN_STEPS = 1000
PREDICTIONS = 200


@dataclass(frozen=True)
class Job:
    """`kind` is one of these, and one pass takes all `rows`:

    pretrain   CD or PCD with momentum and weight decay (scikit-learn: its own PCD-1)
    finetune   backprop through sigmoid layers: SGD with momentum, or AdamW with dropout
    transform  f32 rows through those layers, into an f32 array that exists already
    predict    calls on one row each
    gibbs      Gibbs steps of some chains
    ais        AIS with as many temperatures
    """

    title: str
    kind: str
    rows: int
    target: float | None = None
    inputs: int = 784
    hidden: tuple[int, ...] = (500,)
    units: str = "bernoulli"
    batch: int = 100
    steps: int = 1
    persistent: bool = False
    adam: bool = False
    rate: float = 0.05
    precision: str = "auto"
    avx2: bool = False
    other_shape: bool = False
    scaling: float | None = None  # the target for the speed-up over one thread

    @property
    def samples_visible(self) -> bool:
        """As Deepbelief's default does: CD-1 takes the means of bounded units."""
        return self.persistent or self.steps > 1 or self.units == "gaussian"

    def description(self) -> str:
        layers: list[object] = [{"type": "input", "units": self.units}]
        layers += [{"type": "rbm", "size": size, "units": "bernoulli"} for size in self.hidden]
        learning = {"batch": self.batch, "rate": self.rate, "momentum": MOMENTUM}
        net: dict[str, object] = {"precision": self.precision, "layers": layers}
        net["pretrain"] = {"epochs": 0}
        if self.kind == "pretrain":
            algorithm = "pcd" if self.persistent else "cd"
            net["pretrain"] = {**learning, "algorithm": algorithm, "steps": self.steps}
        if self.kind in {"finetune", "predict"}:
            layers.append({"type": "classifier"})
            dropout = {"dropout": DROPOUT, "input_dropout": INPUT_DROPOUT} if self.adam else {}
            optimizer = "adam" if self.adam else "sgd"
            tuning = {"optimizer": optimizer, "epochs": 1, "holdout": 0}
            net["finetune"] = {**learning, **dropout, **tuning}
        return json.dumps(net)

    def write_data(
        self, images: NDArray[np.uint8], labels: NDArray[np.uint8], folder: Path
    ) -> None:
        """Other widths take pixels from all over the image, some of them more than once."""
        width = self.inputs // LEVELS if self.units == "softmax" else self.inputs
        middle = np.arange(56, 728)
        pixels = np.arange(784) if width == 784 else middle[np.arange(width) * 11 % len(middle)]
        rows = images[: self.rows, pixels]
        if self.units == "softmax":
            np.save(folder / "rows.npy", np.ascontiguousarray(rows % LEVELS))
        elif self.units == "gaussian":
            standard = (rows - rows.mean()) / rows.std()
            np.save(folder / "rows.npy", np.ascontiguousarray(standard, np.float32))
        elif self.kind in {"transform", "predict"}:
            np.save(folder / "rows.npy", np.ascontiguousarray(rows / 255, np.float32))
        else:
            np.save(folder / "rows.npy", np.ascontiguousarray(rows))
        np.save(folder / "labels.npy", labels[: self.rows, 0])

    def read_rows(self, folder: Path) -> NDArray[np.float32]:
        """The values of the visible units."""
        rows = np.load(folder / "rows.npy")
        if self.units == "softmax":
            rows = np.eye(LEVELS)[rows].reshape(len(rows), -1)
        return np.asarray(rows / 255 if rows.dtype == np.uint8 else rows, np.float32)


def read_idx(path: Path) -> NDArray[np.uint8]:
    with gzip.open(path) as file:
        (rank,) = struct.unpack(">3xB", file.read(4))
        shape = struct.unpack(f">{rank}I", file.read(4 * rank))
        return np.frombuffer(file.read(), np.uint8).reshape(shape[0], -1)


def shape(title: str, rows: int, inputs: int = 784, hidden: int = 500) -> Job:
    return Job(title, "pretrain", rows, 2.5, inputs, (hidden,), other_shape=True)


def on_avx2(job: Job) -> Job:
    title = f"AVX2 alone: {job.title}"
    return replace(job, title=title, rows=job.rows // 3, target=1, avx2=True, scaling=None)


CD = Job("CD-1", "pretrain", 15_000, 4, scaling=1.8)
BACKPROP = Job("backprop, SGD", "finetune", 6000, 2, hidden=STACK, scaling=1.8)
FEATURES = Job("features", "transform", 18_000, 2, hidden=STACK, precision="int8", scaling=1.8)
JOBS = {
    "cd": CD,
    "pcd": Job("PCD", "pretrain", 15_000, 4, persistent=True),
    "small": shape("CD-1, 64 x 64", 60_000, 64, 64),
    "large": shape("CD-1, 4,000 x 4,000", 500, 4000, 4000),
    "odd": replace(shape("CD-1, 333 x 1,111, batch 37", 7400, 333, 1111), batch=37),
    "batch-10": replace(shape("CD-1, batch 10", 3000), batch=10),
    "batch-1000": replace(shape("CD-1, batch 1,000", 15_000), batch=1000),
    "cd-10": replace(shape("CD-10", 2000), steps=10),
    "gaussian": replace(shape("CD-1, Gaussian inputs", 10_000), units="gaussian", rate=0.001),
    "softmax": replace(shape("CD-1, softmax inputs", 10_000), units="softmax"),
    "backprop": BACKPROP,
    "adam": replace(
        BACKPROP,
        title="backprop, Adam with dropout",
        rows=4000,
        adam=True,
        rate=0.001,
        scaling=None,
    ),
    "features": FEATURES,
    "features-f32": replace(
        FEATURES, title="features in f32", target=1.3, precision="f32", scaling=None
    ),
    "one-row": Job("one row's prediction", "predict", 2000, 1.5, hidden=STACK),
    "gibbs": Job("Gibbs sampling", "gibbs", 2000, 3),
    "ais": Job("AIS", "ais", 2000),
    "avx2-cd": on_avx2(CD),
    "avx2-backprop": on_avx2(BACKPROP),
    "avx2-features": on_avx2(FEATURES),
}
