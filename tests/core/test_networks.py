import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier

from mlbook import datasets, losses, selection
from mlbook.models import ConvergenceError
from mlbook.networks import ACTIVATIONS, Network, Trainer, backpropagate, fit_network

MOONS = datasets.moons(100)


def random_layers(sizes, random):
    weights = [random.normal(size=shape) for shape in zip(sizes[1:], sizes, strict=False)]
    return weights, [random.normal(size=units) for units in sizes[1:]]


def parameters(model):
    return np.concatenate([*model.weights, *model.biases], axis=None)


def standard_inputs(n, d):
    X = np.random.default_rng(0).uniform(size=(n, d))
    return (X - X.mean(axis=0)) / X.std(axis=0)


@pytest.mark.parametrize("activation", [*ACTIVATIONS, ("relu", "sigmoid")])
@pytest.mark.parametrize(
    ("loss", "outputs", "y", "cost"),
    [
        ("squared", 1, np.arange(6.0), lambda f, y: losses.squared(y - f)),
        ("squared", 2, np.arange(12.0).reshape(6, 2), lambda f, y: losses.squared(y - f).sum(1)),
        ("logistic", 1, np.array([1, -1, -1, 1, 1, 1]), lambda f, y: losses.logistic(y * f)),
        ("cross_entropy", 3, np.array([0, 2, 2, 1, 0, 2]), losses.cross_entropy),
    ],
)
def test_gradients_match_finite_differences(activation, loss, outputs, y, cost):
    random = np.random.default_rng(1)
    X = random.normal(size=(6, 2))
    weights, biases = random_layers([2, 4, 3, outputs], random)
    by_weights, by_biases = backpropagate(Network(weights, biases, activation), X, y, loss=loss)
    for array, gradient in zip(weights + biases, by_weights + by_biases, strict=True):
        assert gradient.shape == array.shape
        for place in np.ndindex(array.shape):
            sides = []
            for nudge in (1e-6, -2e-6):
                array[place] += nudge
                sides.append(cost(Network(weights, biases, activation).predict(X), y).mean())
            array[place] += 1e-6
            assert gradient[place] == pytest.approx((sides[0] - sides[1]) / 2e-6, abs=1e-6)


def test_forward_returns_every_layer_and_leaves_the_last_without_an_activation():
    network = Network([[[1, -1], [2, 1]], [[3, -2]]], [[0, -1], [0.5]], "relu")
    assert [h.tolist() for h in network.forward([[1, 2]])] == [[[1, 2]], [[0, 3]], [[-5.5]]]


def test_sigmoid_is_the_logistic_function_even_far_out():
    a = np.array([-1000, -3, 0, 0.5, 1000])
    assert_allclose(ACTIVATIONS["sigmoid"].function(a), expit(a), atol=1e-15)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("optimiser", "solver"), [("adam", "adam"), ("descent", "sgd")])
@pytest.mark.parametrize(("loss", "classes"), [("logistic", 2), ("cross_entropy", 3)])
def test_training_follows_scikit_learn_from_the_same_start(optimiser, solver, loss, classes):
    X, lam = standard_inputs(60, 3), 0.01
    y = np.arange(60) % classes
    trainer = Trainer(X, y, widths=(5, 4), loss=loss, optimiser=optimiser, lam=lam)

    class FromOurStart(MLPClassifier):
        def _initialize(self, *arguments):
            super()._initialize(*arguments)
            self.coefs_ = [W.T.copy() for W in trainer.model.weights]
            self.intercepts_ = [b.copy() for b in trainer.model.biases]

    peer = FromOurStart((5, 4), "tanh", solver=solver, alpha=2 * 60 * lam, max_iter=30, momentum=0)
    peer.set_params(learning_rate_init=0.01, n_iter_no_change=30, epsilon=1e-10).fit(X, y)
    trainer.step(30)
    assert_allclose(trainer.model.predict_proba(X), peer.predict_proba(X), atol=1e-4)


def test_with_no_hidden_layer_weight_decay_is_ridge_in_the_callers_units():
    X = standard_inputs(50, 3) * [0.5, 1, 20] + [3, -40, 1000]
    y = X @ [30, -8, 1] + np.random.default_rng(1).normal(size=50)
    model = fit_network(X, y, widths=(), lam=0.3, optimiser="descent", learning_rate=0.1)
    ridge = Ridge(alpha=50 * 0.3).fit(X, y)
    assert_allclose(parameters(model), [*ridge.coef_, ridge.intercept_], rtol=1e-6)


def test_with_no_hidden_layer_the_logistic_loss_gives_logistic_regression():
    X, y = MOONS
    model = fit_network(X, y, widths=(), loss="logistic", lam=0.05, learning_rate=0.1)
    peer = LogisticRegression(C=1 / (2 * len(y) * 0.05), tol=1e-10).fit(X, y)
    assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("generator", [datasets.moons, datasets.rings, datasets.xor])
@pytest.mark.parametrize("seed", range(3))
def test_defaults_learn_curved_boundaries(generator, seed):
    model = fit_network(*generator(200), loss="logistic", seed=seed)
    X, y = generator(500, seed=1)
    assert np.mean(model.predict(X) == y) >= 0.95


def test_defaults_read_held_out_digits_from_unscaled_pixels():
    digits = datasets.digits()
    X, X_test, y, y_test = selection.split(digits.X, digits.y)
    model = fit_network(X, y, widths=(32,), loss="cross_entropy")
    assert np.mean(model.predict(X_test) == y_test) >= 0.95
    assert_allclose(model.predict_proba(X), softmax(model.decision_function(X), axis=1))


def test_a_change_of_units_changes_nothing_else():
    x, y = datasets.wave(40)
    timestamps = 1.7e12 + 6e4 * x
    rescaled = fit_network(timestamps, 350 + 40 * y, epochs=100)
    expected = 350 + 40 * fit_network(x, y, epochs=100).predict(x)
    assert_allclose(rescaled.predict(timestamps), expected, rtol=1e-6)


def test_several_outputs_are_learned_at_once_and_a_single_column_is_a_vector():
    x = np.linspace(-2, 2, 50)
    Y = np.column_stack([np.sin(x), 100 + x**2])
    residuals = Y - fit_network(x, Y, widths=(16,)).predict(x)
    assert (np.mean(residuals**2, axis=0) < 0.01 * Y.var(axis=0)).all()
    assert fit_network(x, Y[:, :1], epochs=1).predict(x).shape == (50,)


def test_constant_columns_and_constant_targets_are_fitted():
    X = np.column_stack([np.linspace(0, 1, 20), np.full(20, 0.1)])
    assert_allclose(fit_network(X, np.full(20, 7.0)).predict(X), 7, atol=0.01)


@pytest.mark.parametrize("names", [[0, 1], [False, True], ["cat", "dog"]])
def test_any_labels_give_the_same_network_and_come_back(names):
    X, signs = MOONS
    names = np.array(names)
    expected = fit_network(X, signs, loss="logistic", epochs=20).decision_function(X)
    model = fit_network(X, names[(signs + 1) // 2], loss="logistic", epochs=20)
    assert_array_equal(model.decision_function(X), expected)
    assert_array_equal(model.predict(X), names[(expected > 0).astype(int)])


def test_one_seed_gives_one_result_however_the_epochs_are_split():
    options = {"loss": "logistic", "batch_size": 16}
    trainer = Trainer(*MOONS, seed=3, **options)
    for epochs in (1, 7, 22):
        trainer.step(epochs)
    same, other = (fit_network(*MOONS, epochs=30, seed=seed, **options) for seed in (3, 4))
    assert trainer.epochs == [0, 1, 8, 30]
    assert_array_equal(parameters(trainer.model), parameters(same))
    assert not np.allclose(parameters(same), parameters(other))


def test_an_epoch_of_mini_batches_uses_every_row_once():
    X = standard_inputs(40, 2)
    y = X[:, 0] * X[:, 1]
    moves = []
    for batch_size, rate in [(None, 4e-7), (10, 1e-7)]:
        trainer = Trainer(X, y, optimiser="descent", batch_size=batch_size, learning_rate=rate)
        start = parameters(trainer.model)
        trainer.step()
        moves.append(parameters(trainer.model) - start)
    assert_allclose(*moves, atol=1e-11)


def test_recorded_losses_are_the_models_mean_losses():
    (x, y), (x_held, y_held) = datasets.wave(30), datasets.wave(20, seed=1)
    trainer = Trainer(x, 50 * y, lam=0.1, validation=(x_held, 50 * y_held))
    trainer.step(10)
    predict = trainer.model.predict
    assert trainer.training_losses[-1] == pytest.approx(np.mean((50 * y - predict(x)) ** 2))
    held_out = np.mean((50 * y_held - predict(x_held)) ** 2)
    assert trainer.validation_losses[-1] == pytest.approx(held_out)


def test_early_stopping_returns_the_best_model_and_does_stop():
    X, y = datasets.moons(40, noise=0.8)
    held_out = datasets.moons(200, noise=0.8, seed=1)
    options = {"widths": (32,), "loss": "logistic", "validation": held_out}
    trainer = Trainer(X, y, **options)
    for _ in range(400):
        trainer.step()
    stopped = fit_network(X, y, epochs=10**9, patience=200, **options)
    loss = losses.logistic(held_out[1] * stopped.decision_function(held_out[0])).mean()
    assert loss == pytest.approx(min(trainer.validation_losses))
    assert loss < 0.8 * trainer.validation_losses[-1]


def test_models_are_frozen_and_untouched_by_further_training():
    X, y = MOONS[0].copy(), MOONS[1].astype(float)
    trainer = Trainer(X, y)
    model = trainer.model
    before = parameters(model)
    trainer.step(5)
    assert_array_equal(parameters(model), before)
    assert_array_equal(np.column_stack([X, y]), np.column_stack(MOONS))
    with pytest.raises(ValueError, match="read-only"):
        model.weights[0][0, 0] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.weights = ()


@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize(
    ("loss", "optimiser", "rate"),
    [
        ("squared", "descent", 10),
        ("squared", "adam", 1000),
        ("logistic", "descent", 1e6),
        ("logistic", "adam", 1e6),
        ("cross_entropy", "adam", 1e300),
    ],
)
def test_a_diverging_run_stops_and_names_the_learning_rate(activation, loss, optimiser, rate):
    options = {"activation": activation, "loss": loss, "optimiser": optimiser}
    with pytest.raises(ConvergenceError, match="learning_rate is") as refusal:
        fit_network(*MOONS, learning_rate=rate, **options)
    assert f"{rate:g}" in str(refusal.value)


def test_a_trainer_keeps_its_last_sound_model_after_diverging():
    trainer = Trainer(*MOONS, optimiser="descent", learning_rate=100)
    before = parameters(trainer.model)
    for epochs in (500, 1):
        with pytest.raises(ConvergenceError, match="by epoch 500"):
            trainer.step(epochs)
    assert_array_equal(parameters(trainer.model), before)
    assert trainer.epochs == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"widths": 8}, r"widths is 8.*\(8,\)"),
        ({"widths": (8, 0)}, r"widths\[1\] is 0"),
        ({"widths": (10**5, 10**5)}, "limit"),
        ({"activation": "swish"}, "activation is 'swish'.*relu"),
        ({"activation": np.tanh}, "activation is"),
        ({"activation": ("tanh", "tanh")}, "output layer has no activation"),
        ({"loss": "hinge"}, "loss is 'hinge'.*logistic"),
        ({"optimiser": "newton"}, "optimiser is 'newton'.*adam"),
        ({"learning_rate": 0}, "learning_rate is 0"),
        ({"epochs": 2.5}, "epochs is 2.5"),
        ({"batch_size": 0}, "batch_size is 0"),
        ({"lam": -1}, "lam is -1"),
        ({"seed": None}, "seed is None"),
        ({"validation": 0.2}, r"pair \(X, y\)"),
        ({"validation": ([[1, 2, 3]], [1])}, "validation X has shape"),
        ({"validation": ([[1, 2]], ["b"]), "loss": "logistic"}, "validation y holds 'b'"),
        ({"y": np.arange(100) % 3, "loss": "logistic"}, "cross_entropy"),
        ({"y": np.ones(100), "loss": "logistic"}, "one class"),
        ({"y": ["a", "b"] * 50}, "For class labels"),
        ({"y": np.ones(99)}, "99 values for 100 points"),
        ({"X": np.full((100, 2), np.nan)}, "finite"),
    ],
)
def test_bad_input_is_refused_with_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        fit_network(**{"X": MOONS[0], "y": MOONS[1], **options})


def test_layers_that_do_not_chain_and_losses_that_do_not_suit_are_refused():
    with pytest.raises(ValueError, match=r"weights\[1\] has shape \(1, 2\)"):
        Network([np.ones((3, 2)), np.ones((1, 2))], [np.ones(3), np.ones(1)], "tanh")
    with pytest.raises(ValueError, match="1 output"):
        backpropagate(Network([[[1.0]]], [[0.0]], ()), [1], [0], loss="cross_entropy")


def test_a_quantity_passed_as_classes_is_refused_before_anything_is_allocated():
    x = np.arange(200_000.0)
    with pytest.raises(ValueError, match=r'200,000 different labels.*loss="squared"'):
        fit_network(x, x, loss="cross_entropy")


def test_tiny_units_give_the_same_network():
    x, y = np.arange(5.0), [0, 1, 4, 9, 16]
    tiny = fit_network(1e-200 * x, y, epochs=5)
    assert_allclose(tiny.predict(1e-200 * x), fit_network(x, y, epochs=5).predict(x))
