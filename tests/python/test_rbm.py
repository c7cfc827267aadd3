import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit, log_expit
from sklearn.neural_network import BernoulliRBM

from deepbelief import RBM, DeepbeliefWarning, InputError, load


def with_weights(rbm, source):
    for name in ("components_", "intercept_hidden_", "intercept_visible_"):
        setattr(rbm, name, getattr(source, name))
    return rbm


@pytest.fixture(scope="module")
def fitted(digits):
    return RBM(20, n_iter=3, random_state=0).fit(digits[0])


def test_it_has_bernoulli_rbms_parameters_and_defaults():
    theirs = BernoulliRBM().get_params()
    assert {name: RBM().get_params()[name] for name in theirs} == theirs


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, np.float64])
def test_transform_is_bernoulli_rbms(fitted, digits, form):
    rows = digits[2] * 3 - (digits[2] > 0.5)  # it neither scales nor clamps
    expected = with_weights(BernoulliRBM(20), fitted).transform(rows)
    np.testing.assert_allclose(fitted.transform(form(rows)), expected, atol=1e-5)


def test_score_samples_is_what_bernoulli_rbm_estimates(fitted, digits):
    rows = digits[2].astype(np.float64)
    energy = with_weights(BernoulliRBM(20), fitted)._free_energy
    flips = (np.where(unit, 1 - rows, rows) for unit in np.eye(64, dtype=bool))
    expected = sum(log_expit(energy(flipped) - energy(rows)) for flipped in flips)
    np.testing.assert_allclose(fitted.score_samples(rows), expected, rtol=1e-4)

    binary = rows.round()
    assert fitted.score_samples(binary).mean() == pytest.approx(
        fitted.model_.pseudo_likelihood(binary), rel=1e-5
    )


def test_gibbs_follows_the_exact_transition():
    random = np.random.default_rng(0)
    rbm = RBM(2, n_iter=0, random_state=0).fit(np.eye(3))
    rbm.components_ = weights = random.normal(0, 2, (2, 3))
    rbm.intercept_hidden_, rbm.intercept_visible_ = random.normal(size=2), random.normal(size=3)
    start = np.array([1.0, 0, 1])
    on = expit(weights @ start + rbm.intercept_hidden_)
    states = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    chances = np.where(states, on, 1 - on).prod(axis=1)
    expected = chances @ expit(states @ weights + rbm.intercept_visible_)

    rows = np.tile(start, (40_000, 1))
    drawn = rbm.gibbs(rows)
    assert drawn.dtype == bool
    np.testing.assert_allclose(drawn.mean(axis=0), expected, atol=0.01)
    assert (rbm.gibbs(rows) != drawn).any()
    assert rbm.gibbs(start).shape == (3,)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("streamed", [False, True])
def test_it_learns_as_well_as_bernoulli_rbm(digits, form, streamed):
    rows, test = digits[0].round(), digits[2].round()
    settings = {"n_components": 32, "learning_rate": 0.05, "batch_size": 20, "random_state": 0}
    ours, theirs = RBM(n_iter=8, **settings), BernoulliRBM(n_iter=8, **settings).fit(rows)
    for _ in range(8 * streamed):
        for first in range(0, len(rows) - 19, 20):
            ours.partial_fit(form(rows[first : first + 20]))
    score = (ours if streamed else ours.fit(form(rows))).score_samples(test).mean()
    assert score > with_weights(ours, theirs).score_samples(test).mean() - 0.5


@pytest.mark.parametrize("algorithm", ["pcd", "tempering"])
def test_partial_fit_takes_any_batches_and_survives_a_pickle(digits, algorithm):
    settings = {"pretrain.algorithm": algorithm, "pretrain.momentum": 0.5}
    rbm = RBM(8, batch_size=50, random_state=0, settings=settings)
    for count in (1, 30, 7, 200):
        rbm.partial_fit(digits[0][:count])
    copy = pickle.loads(pickle.dumps(rbm))
    before = rbm.components_.copy()
    rbm.partial_fit(digits[2])
    assert (rbm.components_ != before).any()
    np.testing.assert_array_equal(copy.partial_fit(digits[2]).components_, rbm.components_)


def test_partial_fit_goes_on_from_weights_that_were_set(fitted, digits):
    rbm = with_weights(RBM(20, learning_rate=1e-6), fitted).partial_fit(digits[2])
    np.testing.assert_allclose(rbm.components_, fitted.components_, atol=1e-4)


def test_no_column_is_dropped():
    rows = np.c_[np.arange(30), np.zeros(30), np.ones(30)]
    with pytest.warns(DeepbeliefWarning, match="from 0 to 29"):
        rbm = RBM(4, n_iter=1, learning_rate=0.001).fit(rows)
    assert rbm.components_.shape == (4, 3)


def test_weights_choose_the_rows():
    rows = np.repeat([[1.0, 0], [0, 1]], 200, axis=0)
    rbm = RBM(4, n_iter=30, learning_rate=0.02, random_state=0)
    rbm.fit(rows, sample_weight=np.repeat([4, 1], 200))
    assert rbm.model_.sample(2000, steps=200)[:, 0].mean() == pytest.approx(0.8, abs=0.07)


def test_other_units_and_descriptions(tmp_path):
    rows = np.random.default_rng(0).normal(size=(100, 3))
    net = "layers: [{type: input, name: v, units: gaussian}, {type: rbm, name: h, size: 5}]"
    rbm = RBM(description=net, settings={"pretrain.epochs": 2}).fit(rows).partial_fit(rows)
    rbm.save(tmp_path / "rbm.dbn")
    expected = expit(rows @ rbm.components_.T + rbm.intercept_hidden_)
    np.testing.assert_allclose(load(tmp_path / "rbm.dbn").transform(rows), expected, atol=1e-5)
    with pytest.raises(InputError, match="gaussian"):
        rbm.score_samples(rows)
    with pytest.raises(InputError, match="one rbm"):
        RBM(description="layers: [{type: rbm}, {type: rbm}]").fit(rows)
