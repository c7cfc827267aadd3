"""Compares int8 with f32 on one data set over several seeds, and prints lines of a Markdown table.

likelihood         nats a row, of the RBMs pretrained in each precision
pseudo-likelihood  the same
probe              the accuracy of a head on their frozen features
backprop           the accuracy of RBMs that were pretrained in f32 and fine-tuned in each precision
samples            the pseudo-likelihood of samples that one f32 RBM gives in each precision

Options that are not listed here, such as --set KEY=VALUE, go to `dbn pretrain`.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

MEASURES = ["likelihood", "pseudo-likelihood", "probe", "backprop", "samples"]
PRECISIONS = ["f32", "int8"]


class Trial:
    """One seed. It pretrains in each precision once, when it first needs to."""

    def __init__(self, args: argparse.Namespace, extra: list[str], seed: int, folder: Path) -> None:
        self.args, self.extra, self.seed, self.folder = args, extra, seed, folder

    def dbn(self, *words: str | Path) -> str:
        command = [self.args.dbn, *words, "--quiet", "--threads", str(self.args.threads)]
        return subprocess.check_output(command, text=True)

    def rows(self, part: int) -> list[str | Path]:
        """Part 0 is for training, and part 1 for scores."""
        labels = ["--labels", self.args.labels[part]] if self.args.labels else []
        target = ["--target", self.args.target] if self.args.target else []
        return [self.args.rows[part], *labels, *target, "--seed", str(self.seed)]

    def pretrained(self, precision: str) -> Path:
        model = self.folder / f"{self.seed}-{precision}.dbn"
        if not model.exists():
            options = [*self.extra, "--set", f"precision={precision}", "-o", str(model)]
            self.dbn("pretrain", self.args.description, *self.rows(0), *options)
        return model

    def score(self, key: str, model: Path, *words: str | Path) -> float:
        return float(json.loads(self.dbn("evaluate", model, *words, "--json"))[key])

    def accuracy(self, model: Path, *settings: str) -> float:
        tuned = self.folder / "tuned.dbn"
        shared = ["head=classifier", "finetune.holdout=0", f"finetune.epochs={self.args.epochs}"]
        options = [word for setting in [*shared, *settings] for word in ("--set", setting)]
        self.dbn("finetune", model, *self.rows(0), *options, "-o", tuned)
        return 100 * self.score("accuracy", tuned, *self.rows(1))

    def samples(self, precision: str) -> Path:
        weights, model, rows = (
            self.folder / name for name in (f"{self.seed}-weights", "copy.dbn", "rows.npy")
        )
        if not weights.exists():
            self.dbn("export", self.pretrained("f32"), "-o", weights)
        self.dbn(
            "import", self.args.description, weights, "--set", f"precision={precision}", "-o", model
        )
        self.dbn(
            "sample", model, "-n", "1000", "--steps", "200", "--seed", str(self.seed), "-o", rows
        )
        return rows

    def measure(self, name: str, precision: str) -> float:
        if name == "backprop":
            return self.accuracy(self.pretrained("f32"), f"precision={precision}")
        if name == "samples":
            rows = self.samples(precision)
            return self.score(
                "pseudo_likelihood", self.pretrained("f32"), rows, "--pseudo-likelihood"
            )
        model = self.pretrained(precision)
        if name == "probe":
            frozen = f"finetune.freeze=[{self.args.layers}]"
            return self.accuracy(model, "precision=f32", frozen, "finetune.rate=0.01")
        if name == "likelihood":
            annealing = [
                "--temperatures",
                str(self.args.temperatures),
                "--chains",
                "20",
                "--sampled-rows",
                "20",
            ]
            return self.score("log_likelihood", model, *self.rows(1), "--likelihood", *annealing)
        return self.score("pseudo_likelihood", model, *self.rows(1), "--pseudo-likelihood")


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("dbn", type=Path)
    parser.add_argument("description", type=Path)
    parser.add_argument("rows", type=Path, nargs=2, help="those to train on, and those to score")
    parser.add_argument("--labels", type=Path, nargs=2)
    parser.add_argument("--target")
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=["likelihood", "probe"])
    parser.add_argument("--layers", default="h", help="the RBMs' names, with commas between")
    parser.add_argument("--epochs", type=int, default=10, help="of the probe and of backprop")
    parser.add_argument("--temperatures", type=int, default=5000)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1)
    return parser.parse_known_args()


def main() -> None:
    args, extra = parse_arguments()
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, args.seeds + 1):
            trial = Trial(args, extra, seed, Path(folder))
            for name in args.measures:
                for precision in PRECISIONS:
                    figures[name, precision].append(trial.measure(name, precision))
    print("| Measure | f32 | int8 | int8 less f32, with its standard error |\n|---|---:|---:|---:|")
    for name in args.measures:
        exact, narrow = (figures[name, precision] for precision in PRECISIONS)
        gains = [b - a for a, b in zip(exact, narrow, strict=True)]
        means = [statistics.mean(values) for values in (exact, narrow, gains)]
        error = statistics.stdev(gains) / len(gains) ** 0.5
        print(f"| {name} | {means[0]:.2f} | {means[1]:.2f} | {means[2]:+.2f} ± {error:.2f} |")


if __name__ == "__main__":
    main()
