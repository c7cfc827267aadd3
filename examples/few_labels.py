"""Logistic regression on a few labelled digits: raw pixels, PCA, and the features of a DBN.

PCA and the DBN see all 1,347 training images, but no label. Each figure is the accuracy on the 450
test images, as a mean over ten draws of the labelled rows.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import FunctionTransformer

from deepbelief import DBN

LABEL_COUNTS = (20, 50, 100)


def read(part: str) -> tuple[pd.DataFrame, pd.Series]:
    rows = pd.read_csv(Path(__file__).parent / f"digits-{part}.csv")
    return rows.drop(columns="digit") / 16, rows["digit"]


def main() -> None:
    (images, digits), (test_images, test_digits) = read("train"), read("test")
    encoders = {
        "pixels": FunctionTransformer(np.asarray),
        "PCA": PCA(30),
        "DBN": DBN(random_state=0),
    }
    print("labels", *(f"{count:6}" for count in LABEL_COUNTS))
    for name, encoder in encoders.items():
        features, test_features = encoder.fit_transform(images), encoder.transform(test_images)
        accuracies = []
        for count in LABEL_COUNTS:
            draws = StratifiedShuffleSplit(10, train_size=count, random_state=0)
            learners = (
                LogisticRegression(C=10, max_iter=1000).fit(features[few], digits[few])
                for few, _ in draws.split(features, digits)
            )
            accuracies.append(np.mean([one.score(test_features, test_digits) for one in learners]))
        print(f"{name:6}", *(f"{accuracy:6.3f}" for accuracy in accuracies))


if __name__ == "__main__":
    main()
