"""Trains descriptions of models/ on public data, and prints each score beside the published one."""

import argparse
import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MODELS = Path(__file__).resolve().parents[2] / "models"
DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")
IDX_LABELS_START = 8


@dataclass(frozen=True)
class Measure:
    name: str
    options: tuple[str, ...]
    read: Callable[[dict[str, float]], float]


ERROR = Measure("error, %", (), lambda scores: 100 * (1 - scores["accuracy"]))
ACCURACY = Measure("accuracy, %", (), lambda scores: 100 * scores["accuracy"])
SQUARES = Measure("reconstruction error", (), lambda scores: scores["reconstruction_error"])
LIKELIHOOD = Measure(
    "log-likelihood",
    ("--likelihood", "--temperatures", "20000", "--chains", "100"),
    lambda scores: scores["log_likelihood"],
)


@dataclass(frozen=True)
class Result:
    description: str
    folder: str
    measure: Measure
    published: float | None
    labels: int | None = None
    """How many of the first training rows keep their label; by default all."""
    changes: tuple[str, ...] = ()


RESULTS = (
    Result("mnist", "mnist", ERROR, 1.2),
    Result("mnist-best", "mnist", ERROR, 0.92),
    Result("mnist-few-labels", "mnist", ERROR, 6.35, labels=1000),
    Result("mnist-few-labels", "mnist", ERROR, None, labels=1000, changes=("pretrain.epochs=0",)),
    Result("fashion-mnist", "fashion-mnist", ACCURACY, 88.3),
    Result("label-rbm", "mnist", ERROR, 1.28),
    Result("mnist-up-down", "mnist", ERROR, 1.25),
    Result("mnist-autoencoder", "mnist", SQUARES, 3.0),
    Result("binary-rbm", "binarized-mnist", LIKELIHOOD, -86.34),
    Result("mnist-dbm", "binarized-mnist", LIKELIHOOD, -84.6),
)


def first_labels(source: Path, count: int, target: Path) -> Path:
    labels = gzip.decompress(source.read_bytes())[IDX_LABELS_START:]
    cells = [str(label) if row < count else '""' for row, label in enumerate(labels)]
    target.write_text("\n".join(["label", *cells, ""]))
    return target


def run_once(
    dbn: str, result: Result, folder: Path, seed: int, scratch: Path
) -> tuple[float, float]:
    """The test score, and the seconds that training took."""
    model = scratch / "model.dbn"
    train: list[str | Path] = [dbn, "train", MODELS / f"{result.description}.yaml"]
    train += [folder / "train-images-idx3-ubyte.gz", "--seed", str(seed), "-q", "-o", model]
    train += [word for change in result.changes for word in ("--set", change)]
    test: list[str | Path] = [dbn, "evaluate", model, folder / "t10k-images-idx3-ubyte.gz"]
    test += ["--json", *result.measure.options]
    if result.measure in (ERROR, ACCURACY):
        labels = folder / "train-labels-idx1-ubyte.gz"
        if result.labels is not None:
            labels = first_labels(labels, result.labels, scratch / "labels.csv")
        train += ["--labels", labels]
        test += ["--labels", folder / "t10k-labels-idx1-ubyte.gz"]
    start = time.perf_counter()
    subprocess.run(train, check=True)
    seconds = time.perf_counter() - start
    scores = json.loads(subprocess.run(test, check=True, stdout=subprocess.PIPE).stdout)
    return result.measure.read(scores), seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run reproduce", description=__doc__)
    parser.add_argument("dbn", help=argparse.SUPPRESS)
    parser.add_argument(
        "data", type=Path, metavar="DATA_DIR", help="with the folders of docs/results.md"
    )
    parser.add_argument("name", nargs="?", choices=sorted({r.description for r in RESULTS}))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    arguments = parser.parse_args()

    chosen = [result for result in RESULTS if arguments.name in (None, result.description)]
    folders = {result.folder: arguments.data / result.folder for result in chosen}
    for name, folder in folders.items():
        if name == DEBIAN_FASHION.name and not folder.is_dir():
            folders[name] = DEBIAN_FASHION
        if not (folders[name] / "train-images-idx3-ubyte.gz").is_file():
            sys.exit(f"{folder} must hold train-images-idx3-ubyte.gz and the other IDX files")

    print("| Description | Score | Mean | Each seed | Published | Seconds to train |")
    print("|---|---|---:|---|---:|---:|")
    for result in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            runs = [
                run_once(arguments.dbn, result, folders[result.folder], seed, Path(scratch))
                for seed in arguments.seeds
            ]
        scores, seconds = zip(*runs, strict=True)
        cells = (
            " ".join([f"`{result.description}.yaml`", *result.changes]),
            result.measure.name,
            f"{statistics.mean(scores):.2f}",
            ", ".join(f"{score:.2f}" for score in scores),
            "" if result.published is None else f"{result.published:g}",
            f"{statistics.mean(seconds):.0f}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
