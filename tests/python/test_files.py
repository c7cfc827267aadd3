"""Model files and results are those of the command."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import deepbelief

NET = """
layers: [{type: rbm, size: 12}, {type: classifier}]
pretrain: {epochs: 20}
finetune: {epochs: 40, rate: 0.02}
"""


def frame_of(text):
    return pd.read_csv(io.StringIO(text))


def assert_same(found, printed):
    expected = frame_of(printed)[found.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-5)


@pytest.fixture
def files(table, tmp_path, monkeypatch, dbn):
    """rows.csv, net.yaml and the command's net.dbn, in the working directory."""
    monkeypatch.chdir(tmp_path)
    table.to_csv("rows.csv", index=False)
    (tmp_path / "net.yaml").write_text(NET)
    dbn("train", "net.yaml", "rows.csv", "--target", "kind", "-o", "net.dbn")


def test_a_frame_trains_what_its_csv_file_does(files, table, dbn):
    expected = frame_of(dbn("predict", "net.dbn", "rows.csv", "--proba"))
    loaded = deepbelief.load("net.dbn")
    np.testing.assert_array_equal(loaded.predict(table), expected["prediction"])

    rows = table.drop(columns="kind")
    estimator = deepbelief.DBNClassifier(description="net.yaml").fit(rows, table["kind"])
    trained = [deepbelief.train(NET, source, target="kind") for source in (table, "rows.csv")]
    for model in (loaded, estimator, *trained):
        np.testing.assert_allclose(model.predict_proba(rows), expected[model.classes_], atol=1e-6)

    estimator.save("python.dbn")
    scores = json.loads(dbn("evaluate", "python.dbn", "rows.csv", "--json"))
    assert scores["accuracy"] == pytest.approx(estimator.score(rows, table["kind"]))
    assert scores["log_loss"] == pytest.approx(loaded.evaluate(rows, table["kind"])["log_loss"])


def test_generative_uses(files, table, dbn):
    model = deepbelief.load("net.dbn")
    drawn = model.sample(5, given={"colour": "red"}, steps=20, seed=4)
    options = ["-n", 5, "--given", "colour=red", "--steps", 20, "--seed", 4]
    assert_same(drawn, dbn("sample", "net.dbn", *options))
    assert_same(model.score(table), dbn("score", "net.dbn", "rows.csv"))
    numbers = model.reconstruct(table)[["size", "income", "colour"]]
    assert_same(numbers, dbn("reconstruct", "net.dbn", "rows.csv"))
    assert_same(model.impute(table, steps=20), dbn("impute", "net.dbn", "rows.csv", "--steps", 20))
    printed = json.loads(dbn("evaluate", "net.dbn", "rows.csv", "--likelihood", "--json"))
    assert model.likelihood(table).log_likelihood == pytest.approx(printed["log_likelihood"])


def test_the_report_is_the_commands(files, dbn):
    model = deepbelief.load("net.dbn")
    assert model.report(title="net.dbn") == dbn("report", "net.dbn")
    assert model.report("rows.csv", title="net.dbn") == dbn("report", "net.dbn", "rows.csv")


def test_impute_keeps_known_cells_index_and_types(table):
    rows = table.astype({"colour": "category", "active": "boolean", "size": np.float32})
    rows = rows.drop(columns="ticked").set_axis(rows.index[::-1] // 2)
    for column in ("colour", "active", "size"):
        rows.iloc[3::20, rows.columns.get_loc(column)] = None
    filled = deepbelief.DBN(8, random_state=0).fit(rows).model_.impute(rows, steps=10)
    assert not filled.isna().any(axis=None)
    pd.testing.assert_frame_equal(filled.mask(rows.isna().to_numpy()), rows)


def test_arrays_come_back_as_arrays(digits):
    rows = digits[0][:100].copy()
    model = deepbelief.DBN(8, random_state=0).fit(rows).model_
    assert model.sample(3, steps=5).shape == (3, 64)
    rows[0, 20] = np.nan
    filled = model.impute(rows, steps=10)
    assert 0 < filled[0, 20] < 1
    np.testing.assert_array_equal(filled[1:], rows[1:])


@pytest.mark.parametrize("zero_based", [False, True])
def test_a_sparse_matrix_meets_a_model_of_a_libsvm_file(tmp_path, dbn, zero_based):
    rows = np.random.default_rng(0).random((60, 5)).round()
    data, net, model = (str(tmp_path / name) for name in ("rows.svm", "net.yaml", "net.dbn"))
    dump_svmlight_file(rows, rows[:, 0] * rows[:, 1], data, zero_based=zero_based)
    (tmp_path / "net.yaml").write_text(NET)
    dbn("train", net, data, "-o", model)
    matrix, _ = load_svmlight_file(data, zero_based=zero_based)
    expected = frame_of(dbn("transform", model, data))
    np.testing.assert_allclose(deepbelief.load(model).transform(matrix), expected, atol=1e-6)


def test_recommender(root, tmp_path, dbn):
    random = np.random.default_rng(0)
    pairs = [(2**60 + u, f"film {i}") for u in range(30) for i in random.choice(20, 8, False)]
    ratings = pd.DataFrame(pairs, columns=["user", "item"])
    ratings["rating"] = random.integers(1, 6, len(pairs))
    data, model = tmp_path / "ratings.csv", tmp_path / "ratings.dbn"
    ratings.to_csv(data, index=False)
    short = {"pretrain.epochs": 5}
    deepbelief.train(root / "models/ratings.yaml", ratings, settings=short).save(model)

    loaded = deepbelief.load(model)
    assert_same(loaded.recommend(ratings["user"], 3), dbn("recommend", model, data, "-n", 3))
    assert loaded.report(data, title=model.name) == dbn("report", model, data)
    expected = frame_of(dbn("predict", model, data))["prediction"]
    np.testing.assert_allclose(loaded.predict(ratings), expected, rtol=1e-6)


def test_files_that_are_no_models(tmp_path):
    with pytest.raises(FileNotFoundError):
        deepbelief.load(tmp_path / "absent.dbn")
    (tmp_path / "text.dbn").write_text("some text")
    with pytest.raises(ValueError, match=r"text\.dbn"):
        deepbelief.load(tmp_path / "text.dbn")
