import numpy as np
import onnxruntime
import pandas as pd
import pytest
from scipy import sparse

from deepbelief import DBN, RBM, DBNClassifier, DBNRegressor, InputError, to_onnx, train

pytestmark = pytest.mark.filterwarnings("ignore::deepbelief.DeepbeliefWarning")

SHORT = {"pretrain.epochs": 5, "finetune.epochs": 20, "finetune.rate": 0.02}
HIDDEN_UNITS = [
    "bernoulli",
    "spin",
    {"type": "binomial", "trials": 7},
    "gaussian",
    "relu",
    "truncated-relu",
    "softmax",
]


def run(exported, rows):
    session = onnxruntime.InferenceSession(exported.SerializeToString())
    feed = {}
    for wanted in session.get_inputs():
        cells = pd.DataFrame(rows) if wanted.name == "X" else rows[[wanted.name]]
        kind = {"tensor(float)": np.float32, "tensor(double)": np.float64}.get(wanted.type)
        feed[wanted.name] = cells.to_numpy(kind) if kind else cells.to_numpy(object, na_value="")
    return dict(zip([o.name for o in session.get_outputs()], session.run(None, feed), strict=True))


def assert_near(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)


def test_every_built_in_unit_is_tested(dbn):
    built_in = {line.split()[0] for line in dbn("plugins").splitlines() if line[:1].isalpha()}
    tested = {units if isinstance(units, str) else units["type"] for units in HIDDEN_UNITS}
    assert built_in == tested | {"replicated-softmax"}


@pytest.mark.parametrize("units", HIDDEN_UNITS, ids=str)
def test_a_units_mean_over_a_wide_range_of_fields(units):
    rbm = RBM(
        6,
        n_iter=1,
        learning_rate=0.01,
        random_state=0,
        hidden_units=units,
        visible_units="gaussian",
    )
    rbm.fit(np.random.default_rng(0).normal(size=(50, 2)))
    rbm.components_ = np.random.default_rng(1).uniform(-1, 1, (6, 2))
    rows = np.c_[np.linspace(-40, 40, 4001), np.ones(4001)].astype(np.float32)
    assert_near(run(to_onnx(rbm), rows)["features"], rbm.transform(rows))


@pytest.mark.parametrize("units", [*HIDDEN_UNITS, "replicated-softmax"], ids=str)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_each_unit_as_input_and_as_hidden_layer(digits, units, form):
    rows, test = digits[0][:300, 16:40] * 16, digits[2][:, 16:40] * 16
    hidden = "bernoulli" if units == "replicated-softmax" else units
    fitted = DBNClassifier(
        (12, 6), visible_units=units, hidden_units=hidden, settings=SHORT, random_state=0
    ).fit(form(rows), digits[1][:300])
    assert_near(run(to_onnx(fitted), test)["probabilities"], fitted.predict_proba(test))


def test_a_branched_graph_with_mixed_columns(table):
    net = """
    layers:
      - {name: money, type: input, columns: [income, size]}
      - {name: rest, type: input}
      - {name: class, type: target}
      - {name: left, type: rbm, from: money, size: 8, units: truncated-relu}
      - {name: right, type: rbm, from: rest, size: 12, units: softmax, group_size: 3}
      - {name: joint, type: rbm, from: [left, right, money, class], size: 10}
      - {type: classifier, from: [joint, right]}
    data: {categorical: [count]}
    """
    model = train(net, table, target="kind", settings=SHORT)
    rows = table.astype({"size": np.float32, "income": np.float32})
    rows.loc[:5, "colour"] = ["RED", "purple", None, "NA", "Blue", "green"]
    rows.loc[:3, "member"] = ["True", "0", "maybe", "NO"]
    rows.loc[:3, "size"] = np.float32([np.inf, np.nan, 1e9, -1e9])
    rows["count"] = np.r_[77, np.nan, rows["count"][2:]]

    found = run(to_onnx(model), rows)
    assert_near(found["probabilities"], model.predict_proba(rows))
    np.testing.assert_array_equal(found["label"], model.predict(rows))
    features = run(to_onnx(model, layer="right"), rows)["features"]
    assert_near(features, model.transform(rows, layer="right"))
    with pytest.raises(ValueError, match="'colour' holds texts"):
        to_onnx(model, by_column=False)


def test_rare_levels_are_pooled():
    rows = pd.DataFrame({"town": [f"town {n % 120}" for n in range(600)]})
    fitted = DBN(4, pretrain_epochs=2, random_state=0).fit(rows)
    rows.loc[:2, "town"] = ["elsewhere", "N/A", None]
    assert_near(run(to_onnx(fitted), rows)["features"], fitted.transform(rows))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_regressor_whose_table_has_unread_columns(table, dtype):
    rows = table[["size", "count", "income"]].assign(same=1, late=table["size"] ** 2).astype(dtype)
    net = "layers: [{type: rbm, size: 8}, {type: regressor}]"
    model = train(net, rows, target="count", settings=SHORT)
    found = run(to_onnx(model, dtype=dtype), rows.drop(columns="count"))
    assert_near(found["prediction"][:, 0], model.predict(rows))


def test_an_estimators_labels_keep_their_type_and_order(digits):
    rows, labels = digits[0][:200], (digits[1][:200] * 3).astype(str)
    fitted = DBNClassifier(8, settings=SHORT, random_state=0).fit(rows, labels)
    found = run(to_onnx(fitted), rows)
    assert_near(found["probabilities"], fitted.predict_proba(rows))
    np.testing.assert_array_equal(found["label"], fitted.predict(rows))


@pytest.mark.parametrize("method", ["autoencoder", "up-down"])
def test_a_stack_that_is_fine_tuned_without_labels(digits, method):
    settings = {**SHORT, "finetune.method": method}
    fitted = DBN((12, 4), settings=settings).fit(digits[0])
    features = fitted.transform(digits[2])
    assert abs(features - fitted.model_.transform(digits[2], stage="pretrained")).max() > 0.01
    assert_near(run(to_onnx(fitted), digits[2])["features"], features)


def test_a_decoder_of_categories_of_several_sizes(table):
    rows = table[["colour", "count"]].astype("category")
    settings = {**SHORT, "finetune.method": "autoencoder"}
    model = DBN((8, 2), hidden_units=["bernoulli", "gaussian"], settings=settings).fit(rows).model_
    found = run(to_onnx(model, layer="input.decoded"), rows)["features"]
    assert_near(found, model.transform(rows, layer="input.decoded"))


def test_a_head_on_a_deep_boltzmann_machine(digits):
    settings = {**SHORT, "finetune.method": "dbm", "finetune.head.epochs": 5}
    fitted = DBNClassifier((12, 8), hidden_units="bernoulli", settings=settings)
    fitted.fit(*digits[:2])
    assert_near(run(to_onnx(fitted), digits[2])["probabilities"], fitted.predict_proba(digits[2]))


def test_what_cannot_be_exported(digits):
    net = "layers: [{type: input}, {type: target}, {type: rbm, size: 8, from: [input, target]}]"
    by_energy = DBNClassifier(description=net, pretrain_epochs=5).fit(*digits[:2])
    with pytest.raises(InputError, match="feedforward"):
        to_onnx(by_energy)
    deep = DBN((8, 4), settings={**SHORT, "finetune.method": "dbm"}).fit(digits[2])
    with pytest.raises(InputError, match="mean field"):
        to_onnx(deep)
    with pytest.raises(ValueError, match="not fitted"):
        to_onnx(DBNRegressor())
