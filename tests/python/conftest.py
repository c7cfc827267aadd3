import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import deepbelief

PACKAGE = Path(deepbelief.__file__).parent


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def digits(root):
    """Training rows from 0 to 1 and their labels, then the test rows and theirs."""
    parts = []
    for name in ("train", "test"):
        rows = pd.read_csv(root / f"examples/digits-{name}.csv")
        labels = rows.pop("digit").to_numpy()
        parts += [np.ascontiguousarray(rows, np.float32) / 16, labels]
    return parts


@pytest.fixture
def table():
    """Columns of each kind, with gaps. `kind` follows from `size` and `colour`."""
    random = np.random.default_rng(1)
    rows = 300
    frame = pd.DataFrame(
        {
            "id": [f"row-{number}" for number in range(rows)],
            "size": random.normal(1000, 3, rows),
            "colour": random.choice(["red", "green", "blue"], rows),
            "income": np.exp(random.normal(0, 3, rows)),
            "member": random.choice(["yes", "no"], rows),
            "ticked": np.where(random.random(rows) < 0.3, 1, np.nan),
            "count": random.integers(0, 9, rows),
            "active": random.random(rows) < 0.5,
        }
    )
    frame["kind"] = np.where((frame["size"] > 1000) & (frame["colour"] != "red"), "big", "small")
    frame.loc[::17, "income"] = np.nan
    frame.loc[::23, "member"] = None
    return frame


@pytest.fixture(scope="session")
def dbn():
    """Runs the command that came with the package, and gives its output."""

    def run(*words):
        command = [PACKAGE / "bin/dbn", *map(str, words), "--quiet"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture(autouse=True)
def seeded():
    """An estimator without a random_state draws its seed from here."""
    np.random.seed(0)
