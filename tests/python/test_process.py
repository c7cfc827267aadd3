"""Memory, threads, signals, and other libraries in the same process."""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from deepbelief import DBN, RBM


def run_script(text):
    done = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.filterwarnings("ignore::deepbelief.DeepbeliefWarning")
@pytest.mark.parametrize("estimator", [RBM(2, n_iter=1), DBN(2, pretrain_epochs=1)], ids=str)
def test_numpy_copies_no_float32_array(estimator):
    rows = np.random.default_rng(0).random((20_000, 100), np.float32)
    rows.flags.writeable = False
    tracemalloc.start()
    estimator.fit(rows).transform(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 4


def test_threads_change_no_bit(digits):
    def features(n_jobs):
        fitted = DBN(200, pretrain_epochs=3, random_state=0, n_jobs=n_jobs).fit(digits[0])
        return fitted.transform(digits[2])

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(features, [1, 2, -1, None])
    for found in others:
        np.testing.assert_array_equal(found, first)


def test_ctrl_c_from_a_thread_that_runs_during_training():
    script = """
import os, signal, threading, numpy, deepbelief
signal.signal(signal.SIGINT, signal.default_int_handler)
rows = numpy.eye(200, dtype="float32")
threads = len(os.listdir("/proc/self/task"))
deepbelief.RBM(n_iter=1, batch_size=100, n_jobs=1).fit(rows)
print(len(os.listdir("/proc/self/task")) - threads)

for endless in deepbelief.RBM(n_iter=10**7), deepbelief.DBN(pretrain_epochs=10**7):
    try:
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        endless.fit(rows)
    except KeyboardInterrupt:
        print(endless.__sklearn_is_fitted__())

model = deepbelief.RBM(3, n_iter=1).fit(rows).model_
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    model.sample(steps=10**9)
except KeyboardInterrupt:
    print(model.transform(rows).shape[1])
"""
    assert run_script(script) == ["0", "False", "False", "3"]


def test_a_forked_worker_trains_after_its_parent_did():
    script = """
import multiprocessing, numpy, deepbelief
def total(seed):
    rbm = deepbelief.RBM(n_iter=2, batch_size=100, random_state=seed)
    return rbm.fit_transform(numpy.eye(300)).sum()
expected = [total(1), total(2)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(total, [1, 2]) == expected)
"""
    assert run_script(script) == ["True"]


@pytest.mark.parametrize("modules", ["torch, deepbelief", "deepbelief, torch"])
def test_beside_torch(modules):
    script = f"""
import {modules}
torch.set_num_threads(2)
rows = torch.rand(500, 300).round()
convolution = torch.nn.Conv2d(3, 8, 3)  # through torch's own use of oneDNN
images = torch.rand(16, 3, 32, 32)
before = convolution(images)
rbm = deepbelief.RBM(200, n_iter=2, batch_size=100).fit(rows.numpy())
weights, bias = torch.from_numpy(rbm.components_), torch.from_numpy(rbm.intercept_hidden_)
features = torch.from_numpy(rbm.transform(rows))
print(torch.allclose(features, torch.sigmoid(rows @ weights.T + bias), atol=1e-5))
print(torch.equal(convolution(images), before), torch.get_num_threads())
"""
    assert run_script(script) == ["True", "True", "2"]
