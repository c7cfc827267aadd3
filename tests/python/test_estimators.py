import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from deepbelief import DBN, DBNClassifier, DBNRegressor, DeepbeliefWarning, InputError

QUICK = {"hidden_layer_sizes": 32, "pretrain_epochs": 5, "random_state": 0}
TUNED = {**QUICK, "finetune_epochs": 60, "finetune_rate": 0.01}


def two_clusters(rows=60):
    side = np.arange(rows) % 2
    return np.random.default_rng(0).normal(size=(rows, 4)) + 5 * side[:, None], side


def test_a_search_over_a_pipeline(digits):
    rows, labels, test, truth = digits
    pipeline = make_pipeline(
        DBN(pretrain_epochs=10, random_state=0), LogisticRegression(C=10, max_iter=500)
    )
    search = GridSearchCV(pipeline, {"dbn__hidden_layer_sizes": [(2,), (64,)]}, cv=2, n_jobs=2)
    search.fit(rows, labels)
    assert search.best_params_ == {"dbn__hidden_layer_sizes": (64,)}
    assert pickle.loads(pickle.dumps(search)).score(test, truth) > 0.9


@pytest.mark.filterwarnings("ignore:.*how a number is written")
@pytest.mark.parametrize(
    "classes",
    [[-1, 1], [10, 2], ["NA", "None"], [" a", ""], ["10", "9"], [True, False], [2**60, 2**60 + 1]],
)
def test_labels_come_back_as_they_went_in(classes):
    rows, side = two_clusters()
    labels = np.array(classes)[side]
    fitted = DBNClassifier(**TUNED).fit(rows, labels)
    np.testing.assert_array_equal(fitted.classes_, np.unique(classes))
    np.testing.assert_array_equal(fitted.predict(rows), labels, strict=True)


@pytest.mark.parametrize(
    "spell",
    [
        lambda y: [None if np.isnan(v) else int(v) for v in y],
        lambda y: [v if np.isnan(v) else "ab"[int(v)] for v in y],
        lambda y: pd.Series(y).astype("Int64"),
        lambda y: pd.Series(y).map({0: "a", 1: "b"}).astype("category"),
    ],
)
def test_rows_without_a_label_serve_pretraining(spell):
    rows, side = two_clusters()
    few = np.where(np.arange(60) < 10, side, np.nan)
    fitted = DBNClassifier(**TUNED).fit(rows, spell(few))
    assert len(fitted.classes_) == 2
    assert fitted.score(rows, spell(side.astype(float))) == fitted.score(rows, spell(few)) == 1

    unsupervised = DBN(hidden_units="relu", **QUICK).fit(rows)
    np.testing.assert_array_equal(
        fitted.model_.transform(rows, stage="pretrained"), unsupervised.transform(rows)
    )


@pytest.mark.parametrize("name", ["up-down", "label-rbm"])
def test_a_classifier_whose_label_is_part_of_an_rbm(root, digits, name):
    fitted = DBNClassifier(description=root / f"models/{name}.yaml", pretrain_epochs=30)
    fitted.set_params(finetune_epochs=5).fit(*digits[:2])
    assert fitted.score(*digits[2:]) > 0.85
    assert fitted.model_.sample(2, label=7, steps=5)["label"].tolist() == [7, 7]


def test_a_regressor_takes_several_targets_with_gaps():
    rows = np.random.default_rng(0).normal(size=(300, 3))
    truth = pd.DataFrame({"id": 1e9 + rows[:, 0], "load": rows[:, 1] - rows[:, 2]})
    gaps = truth.mask(np.random.default_rng(1).random(truth.shape) < 0.3)
    fitted = DBNRegressor(**TUNED).fit(rows, gaps)
    assert min(fitted.score(rows, truth), fitted.score(rows, gaps)) > 0.95


@pytest.mark.filterwarnings("ignore:.*no better")
def test_weights_shift_the_answer():
    rows, labels = np.tile([[0.0], [1]], (100, 1)), np.repeat([0, 1], 100)
    weights = np.repeat([1, 3], 100)
    by_rows = DBNClassifier(**TUNED).fit(rows, labels, sample_weight=weights)
    by_classes = DBNClassifier(class_weight={1: 3}, **TUNED).fit(rows, labels)
    values = DBNRegressor(**TUNED).fit(rows, labels, sample_weight=weights)
    found = [by_rows.predict_proba(rows)[:, 1], by_classes.predict_proba(rows)[:, 1]]
    np.testing.assert_allclose([*found, values.predict(rows)], 0.75, atol=0.05)


def test_a_row_of_weight_zero_is_not_there():
    rows, side = two_clusters()
    labels, weights = np.r_[side[:50], [2] * 10], np.arange(60) < 50
    weighted = DBNClassifier(**TUNED).fit(rows, labels, sample_weight=weights)
    cut = DBNClassifier(**TUNED).fit(rows[:50], labels[:50])
    np.testing.assert_allclose(weighted.predict_proba(rows), cut.predict_proba(rows))


def test_mixed_columns(table):
    labels = table.pop("kind")
    table["count"] = table["count"].astype("category")
    table["day"] = pd.date_range("2020-01-01", periods=len(table))
    fitted = DBNClassifier(**TUNED).fit(table[:200], labels[:200])
    assert fitted.score(table[200:], labels[200:]) > 0.85
    weights = fitted.model_.tensors()["rbm1/weights/input.categories"]
    assert len(weights) == table["colour"].nunique() + table["count"].nunique()

    with pytest.warns(DeepbeliefWarning, match="purple") as caught:
        fitted.predict(table.assign(colour="purple"))
    assert caught[0].filename == __file__


def test_every_form_of_the_same_numbers_gives_the_same_features(digits):
    rows = digits[0][:200].round()
    fitted = DBN(**QUICK).fit(rows)
    halves = sparse.coo_array(rows / 2)
    repeated = sparse.coo_array((np.tile(halves.data, 2), np.tile(halves.coords, 2)), rows.shape)
    forms = [
        rows.astype(kind) for kind in (bool, np.uint8, ">f4", np.float16, np.longdouble, object)
    ]
    forms += [np.asfortranarray(rows), rows.tolist(), pd.DataFrame(rows), sparse.csc_matrix(rows)]
    for form in [*forms, repeated]:
        np.testing.assert_allclose(fitted.transform(form), fitted.transform(rows), atol=1e-5)


def test_a_masked_cell_is_missing():
    rows, _ = two_clusters()
    fitted = DBN(**QUICK).fit(rows)
    expected = fitted.transform(np.where(rows > 5, np.nan, rows))
    np.testing.assert_array_equal(fitted.transform(np.ma.masked_greater(rows, 5)), expected)


def test_an_array_has_no_column_of_ids():
    rows, _ = two_clusters()
    fitted = DBN(**QUICK).fit(np.c_[np.arange(60), rows])
    assert len(fitted.model_.tensors()["rbm1/weights/input"]) == 5


@pytest.mark.filterwarnings("ignore:.*no better")
def test_descriptions_in_each_form_agree(tmp_path):
    rows, side = two_clusters()
    text = "seed: 3\nlayers: [{type: rbm, size: 5}]\nfinetune: {epochs: 2}"
    (tmp_path / "net.yaml").write_text(text)
    as_dict = {
        "seed": 3,
        "layers": [{"type": "rbm", "size": np.int64(5)}],
        "finetune": {"epochs": 2},
    }
    estimators = [
        DBNClassifier(description=form, pretrain_epochs=2)
        for form in (text, tmp_path / "net.yaml", str(tmp_path / "net.yaml"), as_dict)
    ]
    keywords = {"hidden_units": "bernoulli", "dropout": 0, "settings": {"finetune": {"epochs": 2}}}
    estimators.append(DBNClassifier(5, pretrain_epochs=2, random_state=3, **keywords))
    first, *others = (estimator.fit(rows, side).predict_proba(rows) for estimator in estimators)
    for found in others:
        np.testing.assert_array_equal(found, first)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"settings": {"pretrain.epoch": 1}}, InputError, "^unknown key 'epoch'"),
        ({"hidden_units": "rleu"}, InputError, "unknown unit 'rleu'"),
        ({"hidden_layer_sizes": (4, 0)}, InputError, "^rbm.size"),
        ({"hidden_units": ["relu"] * 3}, ValueError, "3 hidden_units for 2"),
        ({"description": "absent.yaml"}, FileNotFoundError, "absent.yaml"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"pretrain_rate": 1e6}, RuntimeError, "diverged"),
    ],
)
def test_errors_are_ordinary_exceptions(keywords, error, message):
    with pytest.raises(error, match=message):
        DBNClassifier(**keywords).fit(*two_clusters())


def test_it_is_silent_unless_verbose(capfd):
    rows, _ = two_clusters()
    DBN(**QUICK).fit(rows)
    assert capfd.readouterr() == ("", "")
    DBN(verbose=1, **QUICK).fit(rows)
    assert "pretrain rbm1  epoch 5/5" in capfd.readouterr().err


@pytest.mark.parametrize("method", ["up-down", "dbm"])
def test_a_classifier_suits_its_defaults_to_the_method(method):
    rows, side = two_clusters()
    labels = pd.Series(side, dtype="Int64").mask(np.arange(60) == 7)
    net = DBNClassifier(8, settings={"finetune.method": method}, random_state=0).fit(rows, labels)
    assert net.predict(rows).dtype.kind == "i"
    assert net.score(rows, side) > 0.95
