"""Scores models/table*.yaml beside scikit-learn on real tables, as Markdown.

Classifiers are scored by accuracy and regressors by R², in percent, on 30% of the rows, as the mean
over several splits. With few labels, the other training rows are there but unlabelled.
"""

import argparse
import json
import subprocess
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from sklearn import datasets, ensemble, linear_model, neural_network
from sklearn.base import BaseEstimator
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

MODELS = Path(__file__).resolve().parents[2] / "models"
SHIPPED = ["iris", "wine", "breast_cancer", "digits", "diabetes"]


def peers(classes: bool, seed: int) -> dict[str, BaseEstimator]:
    if classes:
        return {
            "MLP": neural_network.MLPClassifier(max_iter=1000, random_state=seed),
            "linear": linear_model.LogisticRegression(max_iter=1000),
            "boosting": ensemble.HistGradientBoostingClassifier(min_samples_leaf=5),
        }
    net = neural_network.MLPRegressor(max_iter=1000, random_state=seed)
    return {
        "MLP": TransformedTargetRegressor(net, transformer=StandardScaler()),
        "linear": linear_model.RidgeCV(),
        "boosting": ensemble.HistGradientBoostingRegressor(min_samples_leaf=5),
    }


def peer_score(peer: BaseEstimator, train: pd.DataFrame, test: pd.DataFrame) -> float:
    encoder = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    fitted = make_pipeline(encoder, peer).fit(train.drop(columns="y"), train.y)
    return float(fitted.score(test.drop(columns="y"), test.y))


def own_score(
    dbn: Path, classes: bool, parts: dict[str, pd.DataFrame], options: list[str]
) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in parts.items():
            rows.to_csv(Path(folder, f"{name}.csv"), index=False)
        description = MODELS / ("table.yaml" if classes else "table-regression.yaml")
        extra = ["--unlabelled", "rest.csv"] if len(parts["rest"]) else []

        def run(*words: str | Path) -> str:
            command = [dbn.resolve(), *words]
            return subprocess.run(
                command, cwd=folder, check=True, capture_output=True, text=True
            ).stdout

        run("train", description, "train.csv", "--target", "y", "-o", "m.dbn", *extra, *options)
        scores = json.loads(run("evaluate", "m.dbn", "test.csv", "--json"))
    return float(scores["accuracy" if classes else "r2"])


def score_split(dbn: Path, table: pd.DataFrame, labels: int, seed: int) -> dict[str, float]:
    classes = table.y.nunique() <= 30
    train, test = train_test_split(
        table, test_size=0.3, random_state=seed, stratify=table.y if classes else None
    )
    count = labels or len(train)
    parts = {"train": train[:count], "rest": train[count:].drop(columns="y"), "test": test}
    options = ["--seed", str(seed)]
    scores = {
        "Deepbelief": own_score(dbn, classes, parts, options),
        "no pretraining": own_score(dbn, classes, parts, [*options, "--set", "pretrain.epochs=0"]),
    }
    for name, peer in peers(classes, seed).items():
        scores[name] = peer_score(peer, parts["train"], test)
    return scores


def print_scores(title: str, scores: pd.DataFrame) -> None:
    print(f"\n| {title} |", " | ".join(scores.columns), "|")
    print("|---|" + "---:|" * len(scores.columns))
    for name, row in [*scores.iterrows(), ("**mean**", scores.mean())]:
        print(f"| {name} |", " | ".join(f"{100 * value:.1f}" for value in row), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbn", type=Path, help="the dbn command")
    parser.add_argument("tables", type=Path, nargs="*", help="more CSV files, with a column y")
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)

    tables = {
        name: getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "y"})
        for name in SHIPPED
    }
    tables |= {path.stem: pd.read_csv(path) for path in arguments.tables}
    for labels in (0, 50, 200):
        means = {
            name: pd.DataFrame(
                score_split(arguments.dbn, table, labels, seed) for seed in range(arguments.splits)
            ).mean()
            for name, table in tables.items()
            if 0.7 * len(table) > labels
        }
        print_scores(f"{labels or 'All'} labels", pd.DataFrame(means).T)


if __name__ == "__main__":
    main()
