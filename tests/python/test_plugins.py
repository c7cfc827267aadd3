"""The example plugin, built against the package's own header."""

import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import deepbelief


def build_plugin(source, folder):
    (folder / "ternary.c").write_text(source)
    headers = Path(deepbelief.__file__).parent / "include"
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", f"-I{headers}", "ternary.c"]
    subprocess.run([*command, "-lm", "-o", "ternary.so"], cwd=folder, check=True)


@pytest.fixture
def source(root):
    return (root / "examples/plugin/ternary.c").read_text()


def test_it_trains_loads_and_exports(source, tmp_path, digits):
    build_plugin(source, tmp_path)
    rows, labels, test, truth = digits
    units = {"type": "ternary", "cost": 0.5}
    fitted = deepbelief.DBNClassifier(
        48, hidden_units=units, pretrain_epochs=5, finetune_epochs=20, plugin_path=tmp_path
    )
    fitted.set_params(random_state=0).fit(rows, labels).save(tmp_path / "net.dbn")
    assert pickle.loads(pickle.dumps(fitted)).score(test, truth) > 0.9

    with pytest.raises(deepbelief.InputError, match=r"dbn: unknown unit 'ternary'.*_PLUGIN_PATH"):
        deepbelief.load(tmp_path / "net.dbn")
    loaded = deepbelief.load(tmp_path / "net.dbn", plugin_path=[tmp_path])
    session = onnxruntime.InferenceSession(deepbelief.to_onnx(loaded).SerializeToString())
    (found,) = session.run(["probabilities"], {"X": test})
    np.testing.assert_allclose(found, fitted.predict_proba(test), atol=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sizeof(dbn_unit)", "offsetof(dbn_unit, onnx_mean)", "gives no onnx_mean"),
        ("Neg(x)", "Neg(y)", "'y' is not defined"),
        ("Neg(x)", "Neg(x", "faulty onnx_mean"),
    ],
)
def test_a_plugin_without_a_sound_formula_trains_but_is_not_exported(
    source, tmp_path, old, new, message
):
    build_plugin(source.replace(old, new), tmp_path)
    (tmp_path / "net.yaml").write_text("plugin_path: .\nlayers: [{type: rbm, units: ternary}]")
    rbm = deepbelief.RBM(description=tmp_path / "net.yaml", settings={"pretrain.epochs": 1})
    rbm = pickle.loads(pickle.dumps(rbm.fit(np.eye(4))))
    with pytest.raises(ValueError, match=message):
        deepbelief.to_onnx(rbm)
