import pytest
from sklearn.utils import estimator_checks

from deepbelief import DBN, RBM, DBNClassifier, DBNRegressor

pytestmark = pytest.mark.filterwarnings(
    "ignore::deepbelief.DeepbeliefWarning", "ignore:invalid value encountered in cast"
)

SHORT = {"hidden_layer_sizes": (16, 8), "pretrain_epochs": 3}
TUNED = {**SHORT, "finetune_epochs": 60, "finetune_rate": 0.02}
TRANSFORMERS = [RBM(8, n_iter=3), DBN(**SHORT)]
ESTIMATORS = [*TRANSFORMERS, DBNClassifier(**TUNED), DBNRegressor(**TUNED)]
STOCHASTIC = "batches and Gibbs chains are drawn at random, so a weight is no exact repetition"


def exemptions(estimator):
    return {
        "check_sample_weight_equivalence_on_dense_data": STOCHASTIC,
        "check_sample_weight_equivalence_on_sparse_data": STOCHASTIC,
    }


@estimator_checks.parametrize_with_checks(ESTIMATORS, expected_failed_checks=exemptions)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
def test_column_names_are_held_against_those_of_training(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=lambda e: type(e).__name__)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_get_feature_names_out_error,
    ],
)
def test_named_outputs(transformer, check):
    check(type(transformer).__name__, transformer)
