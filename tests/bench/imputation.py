"""Hides a fifth of a table's cells, and scores dbn impute beside scikit-learn's KNNImputer.

Both see the table with its holes and nothing else. The score is the RMSE of the hidden cells, in
standard deviations of their columns, as the mean over several patterns of holes.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.impute import KNNImputer

DESCRIPTION = Path(__file__).resolve().parents[2] / "models" / "table-rbm.yaml"


def own_imputation(dbn: Path, holes: pd.DataFrame, options: list[str]) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        rows, model, filled = (Path(folder, name) for name in ("rows.csv", "m.dbn", "filled.csv"))
        holes.to_csv(rows, index=False, na_rep="NA")
        subprocess.run([dbn, "train", DESCRIPTION, rows, "-o", model, "-q", *options], check=True)
        subprocess.run([dbn, "impute", model, rows, "-o", filled, "-q"], check=True)
        return pd.read_csv(filled)


def score_pattern(dbn: Path, table: pd.DataFrame, seed: int, options: list[str]) -> pd.Series:
    hidden = np.random.default_rng(seed).random(table.shape) < 0.2
    holes = table.mask(hidden)
    centre, spread = holes.mean(), holes.std()
    neighbours = (
        KNNImputer().set_output(transform="pandas").fit_transform((holes - centre) / spread)
    )
    filled = {
        "Deepbelief": own_imputation(dbn, holes, options),
        "KNNImputer": neighbours * spread + centre,
        "column mean": holes.fillna(centre),
    }
    errors = {
        name: ((cells - table) / table.std()).to_numpy()[hidden] for name, cells in filled.items()
    }
    return pd.Series({name: np.sqrt(np.mean(error**2)) for name, error in errors.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dbn", type=Path, help="the dbn command")
    parser.add_argument(
        "tables",
        nargs="*",
        default=["iris", "wine", "breast_cancer", "diabetes"],
        help="CSV files of numbers, or names of scikit-learn's tables",
    )
    parser.add_argument("--patterns", type=int, default=3)
    parser.add_argument("--set", action="append", default=[], help="as for dbn train")
    arguments = parser.parse_args()
    options = [f"--set={assignment}" for assignment in arguments.set]

    print("| RMSE | Deepbelief | KNNImputer | column mean |\n|---|---:|---:|---:|")
    for name in arguments.tables:
        shipped = getattr(datasets, f"load_{name}", None)
        table = shipped(as_frame=True).data if shipped else pd.read_csv(name)
        patterns = [
            score_pattern(arguments.dbn, table, seed, options) for seed in range(arguments.patterns)
        ]
        print(
            f"| {Path(name).stem} |",
            " | ".join(f"{x:.3f}" for x in pd.DataFrame(patterns).mean()),
            "|",
        )


if __name__ == "__main__":
    main()
