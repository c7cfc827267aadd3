from itertools import product

import numpy as np
import pytest
from scipy import sparse

from deepbelief import anneal

WEIGHTS = np.random.default_rng(0).normal(size=(9, 9))


@pytest.mark.parametrize("method", ["annealing", "tempering"])
def test_each_form_of_a_qubo_gives_the_enumerated_minimum(tmp_path, method):
    states = np.array(list(product([0, 1], repeat=9)))
    energies = np.einsum("si,ij,sj->s", states, WEIGHTS, states)
    terms = dict(np.ndenumerate(WEIGHTS))
    (tmp_path / "terms.txt").write_text("".join(f"{i} {j} {w}\n" for (i, j), w in terms.items()))
    for form in (WEIGHTS, sparse.dok_array(WEIGHTS), terms, tmp_path / "terms.txt"):
        energy, state = anneal(form, method=method, sweeps=200)
        assert energy == pytest.approx(energies.min())
        np.testing.assert_array_equal(state, states[energies.argmin()])


def test_an_adjacency_matrix_counts_each_edge_once():
    ring = np.roll(np.eye(5), 1, axis=1)
    assert anneal(ring, "maxcut").energy == anneal(ring + ring.T, "maxcut").energy == -4


def test_spins():
    assert anneal({(0, 1): -1, (1, 1): 2}, "ising").state.tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([np.ones((2, 3))], "square"),
        ([{("a", "b"): 1}], "whole numbers"),
        ([{(0, 1): np.nan}], "weight"),
        ([WEIGHTS, "cut"], "qubo, ising, maxcut"),
    ],
)
def test_wrong_problems(arguments, message):
    with pytest.raises(ValueError, match=message):
        anneal(*arguments)
