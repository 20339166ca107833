"""What chapter 8 claims, in its prose, its predictions and its table of equivalents."""

import re

import numpy as np
import pytest
from book import run
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.neural_network import MLPClassifier, MLPRegressor

from mlbook import datasets, losses, networks
from mlbook.exercises import neural_networks as exercises


@pytest.fixture(scope="module")
def names():
    return run("08_neural_networks")


def figures(lab, **settings):
    """The numbers in a lab's read-out."""
    return [float(text) for text in re.findall(r"-?\d+\.?\d*", lab.frame(**settings).readout)]


def playground_mistakes(names, **settings):
    """Among the 200 training points, and among the 200 test points."""
    return figures(names["playground"], **settings)[-4::2]


def test_three_learned_features_do_what_takes_ten_to_twenty_random_ones(names):
    lab = names["random_against_learned"]
    mistakes = {m: np.array([figures(lab, m=m, seed=s)[1:] for s in range(6)]) for m in (3, 5, 20)}
    assert mistakes[3][:, 1].max() <= 4
    assert min(mistakes[3][:, 0].min(), mistakes[5][:, 0].min()) > 10
    assert mistakes[20][:, 0].max() <= 4


def test_the_loss_is_high_halfway_between_two_equally_good_networks(names):
    X, y = names["ring_X"], names["ring_y"]
    model = networks.fit_network(X, y, loss="logistic")
    (Theta, w), (b, w0) = model.weights, model.biases

    def loss(factor):
        scaled = networks.Network([factor * Theta, factor * w], [factor * b, w0], "tanh")
        return losses.logistic(y * scaled.predict(X)).mean()

    assert loss(-1) == pytest.approx(loss(1))
    assert loss(1) < 0.1 < np.log(2) <= loss(0)


def test_a_larger_weight_flattens_a_sigmoid_away_from_its_step(names):
    for theta in (1, 5):
        slope = theta * expit(2 * theta) * expit(-2 * theta)
        assert figures(names["one_unit"], theta=theta)[-1] == pytest.approx(slope, abs=5e-5)
    assert expit(2) * expit(-2) > 2000 * expit(10) * expit(-10)


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_identity_layers_collapse_to_one_affine_map(depth):
    random = np.random.default_rng(depth)
    shapes = [(4, 3), *[(4, 4)] * (depth - 1), (2, 4)]
    weights = [random.normal(size=shape) for shape in shapes]
    biases = [random.normal(size=rows) for rows, _ in shapes]
    W, b = np.eye(3), np.zeros(3)
    for next_W, next_b in zip(weights, biases, strict=True):
        W, b = next_W @ W, next_W @ b + next_b
    X = random.normal(size=(20, 3))
    assert_allclose(networks.Network(weights, biases, "identity").predict(X), X @ W.T + b)
    assert not np.allclose(networks.Network(weights, biases, "tanh").predict(X), X @ W.T + b)


def test_bends_at_the_turning_points_meet_the_challenge_and_zero_biases_do_not(names):
    lab = names["three_bends"]
    (best,), (default,) = figures(lab, b1=1, b2=0.5, b3=-0.5), figures(lab)
    assert best < 0.03 < default < figures(lab, b1=0, b2=0, b3=0)[0]


@pytest.mark.parametrize(("target", "steepest"), [("wave", 2 * np.pi), ("ripples", 8 * np.pi)])
def test_the_staircases_worst_error_falls_within_its_bound(names, target, steepest):
    widths = np.array([20, 40, 80, 160])
    errors = np.array([figures(names["build_a_staircase"], m=m, target=target)[0] for m in widths])
    assert (errors <= steepest / (2 * widths)).all()
    assert_allclose(errors[1:] / errors[:-1], 0.5, atol=0.08)


def test_the_slider_reaches_the_widths_that_the_student_is_asked_for(names):
    lab = names["build_a_staircase"]
    assert {10, 20, 40} <= set(lab.controls["m"].values)
    assert figures(lab, m=lab.controls["m"].values[-1], target="ripples")[0] < 0.1


def test_no_width_follows_a_jump(names):
    lab, jump, x = names["build_a_staircase"], names["targets"]["jump"], np.linspace(0, 1, 3001)
    for m in lab.controls["m"].values:
        assert np.abs(names["staircase"](jump, m).predict(x) - jump(x)).max() >= 0.5


def test_the_worked_forward_pass_is_the_labs_and_ends_below_zero(names):
    assert figures(names["step_forwards"]) == [3, 1, -1, 3, 1, 0]
    assert min(figures(names["step_forwards"], layer=3)) < 0


def test_the_gradient_exercise_agrees_with_finite_differences(names):
    arguments = [names[name] for name in ("x0", "y0", "Theta0", "w0")]
    assert_allclose(exercises.network_gradient(*arguments)[0], names["by_nudging"], atol=1e-8)


def test_a_start_from_zero_learns_a_constant_and_a_large_start_fits_badly(names):
    x, y = names["start_x"], names["start_y"]
    stuck = networks.fit_network(x, y, widths=(8, 8), initial_scale=0)
    assert not any(W.any() for W in stuck.weights)
    assert_allclose(stuck.predict(x), y.mean(), atol=1e-2)
    final = {s: figures(names["where_to_start"], scale=s)[0] for s in (0, 1e-4, 1, 10)}
    assert 3 * final[1] < final[10] < final[0]
    assert 5 * final[1e-4] < final[0]


@pytest.mark.parametrize("batch_size", [10, 20, 60])
def test_at_a_learning_rate_of_one_descent_diverges_and_adam_lurches(names, batch_size):
    readout = names["learning_rates"].frame(eta=1, batch_size=batch_size).readout
    assert "descent diverged" in readout
    assert "Adam ends" in readout
    trainer, _ = names["fifty_epochs"]("adam", 1, batch_size)
    history = np.array(trainer.training_losses)
    assert (history[1:] / history[:-1]).max() > 2


def test_small_batches_lower_the_loss_sooner_at_a_small_learning_rate(names):
    small, full = (figures(names["learning_rates"], batch_size=size)[:2] for size in (10, 60))
    assert np.less(small, full).all()


def test_small_batches_make_a_rough_curve_at_a_larger_learning_rate(names):
    runs = (names["fifty_epochs"]("descent", 0.1, size)[0] for size in (10, 60))
    small, full = (np.sum(np.diff(run.training_losses) > 0) for run in runs)
    assert full == 0
    assert small > 5


def test_the_playground_rests_on_a_trained_network_that_shows_what_its_width_can_learn(names):
    assert figures(names["playground"])[0] == 200
    narrowest, narrow, usual = (playground_mistakes(names, width=m)[1] for m in (1, 4, 8))
    assert narrowest > 40 > narrow > 10 > 2 >= usual
    assert min(playground_mistakes(names, tick=0)) > 40


def test_playing_reaches_the_network_at_rest_whatever_came_before(names):
    def weights(*epochs):
        for epoch in epochs:
            trainer, *_ = names["run_until"](epoch, datasets.xor, 0.1, 3, 2, "tanh", 0.05, 0)
        return np.concatenate(trainer.model.weights, axis=None)

    assert_allclose(weights(200), weights(*range(201)), rtol=1e-6)


def test_a_frame_is_one_epoch_at_first_and_the_last_is_epoch_3000(names):
    playground = names["playground"]
    ticks = [0, 1, 2, playground.controls["tick"]._last]
    assert [figures(playground, tick=tick, width=1)[0] for tick in ticks] == [0, 1, 2, 3000]


@pytest.mark.parametrize("seed", [0, 1, 4])
def test_on_rings_one_layer_of_four_beats_three_layers_of_two(names, seed):
    wide = playground_mistakes(names, data="rings", width=4, depth=1, seed=seed)
    deep = playground_mistakes(names, data="rings", width=2, depth=3, seed=seed)
    assert wide[1] < 10 < deep[1]


def test_the_sizes_quoted_in_the_predictions():
    assert exercises.count_parameters([2, 4, 1]) == 17
    assert exercises.count_parameters([2, 2, 2, 2, 1]) == 21
    assert round(exercises.count_parameters([64, 24, 10]) / 200) == 9


def test_seeds_matter_more_to_a_narrow_network(names):
    narrow, wide = (
        [playground_mistakes(names, width=width, seed=seed)[0] for seed in range(6)]
        for width in (5, 10)
    )
    assert min(narrow) <= 3
    assert max(narrow) >= 10
    assert max(wide) <= 3


def test_on_noisy_moons_the_test_loss_turns_and_climbs(names):
    trainer, *_ = names["run_until"](1000, datasets.moons, 0.6, 10, 2, "tanh", 0.05, 4)
    assert trainer.validation_losses[-1] > 1.5 * min(trainer.validation_losses)
    assert trainer.training_losses[-1] < 0.5 * min(trainer.validation_losses)


def test_a_diverged_playground_says_what_to_do(names):
    trainer, *_, progress = names["run_until"](5, datasets.moons, 0.1, 10, 3, "relu", 1e4, 0)
    assert "lower the learning rate" in progress
    assert len(trainer.epochs) < 6


def test_identity_units_cannot_follow_the_spirals_at_any_size(names):
    assert min(playground_mistakes(names, activation="identity", width=10, depth=3)) > 40


def test_tanh_and_relu_both_follow_the_spirals(names):
    for activation in ("tanh", "relu"):
        assert max(playground_mistakes(names, activation=activation)) <= 10


def test_longer_training_memorises_wrong_labels_and_both_remedies_help(names):
    def mistakes(**settings):
        return figures(names["misread_digits"], **settings)[::2]

    true_labels = names["digits"].y[names["shuffled"][:200]]
    assert np.sum(names["seen"][1] != true_labels) == 40
    early, late = mistakes(), mistakes(epoch=100)
    assert late[0] <= 1 < 20 < early[0]
    assert early[1] < 0.8 * late[1]
    assert mistakes(epoch=100, lam=0.1)[1] < 0.8 * late[1] < mistakes(epoch=100, lam=1)[1]
    X, y = names["unseen"]
    models = [*names["choices"].values(), names["reader"]]
    neither, *remedies, more_data = (np.mean(model.predict(X) == y) for model in models)
    assert neither < min(remedies) <= max(remedies) < more_data


@pytest.mark.parametrize("optimiser", ["adam", "descent"])
@pytest.mark.parametrize("loss", ["squared", "logistic", "cross_entropy"])
def test_a_step_is_scikit_learns_partial_fit_with_the_settings_in_the_table(loss, optimiser):
    rows, lam, eta = 30, 0.02, 0.01
    table = np.random.default_rng(0).uniform(size=(rows, 3))
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    X, regressing = table[:, :2], loss == "squared"
    y = table[:, 2] if regressing else np.arange(rows) % (2 if loss == "logistic" else 3)
    options = {"optimiser": optimiser, "learning_rate": eta, "batch_size": rows, "lam": lam}
    trainer = networks.Trainer(X, y, widths=(8, 8), loss=loss, **options)
    start = trainer.model

    class FromOurStart(MLPRegressor if regressing else MLPClassifier):
        def _initialize(self, *arguments):
            super()._initialize(*arguments)
            self.coefs_ = [W.T.copy() for W in start.weights]
            self.intercepts_ = [b.copy() for b in start.biases]

    peer = FromOurStart(hidden_layer_sizes=(8, 8), activation="tanh", batch_size=rows)
    peer.set_params(alpha=rows * lam * (1 if regressing else 2), learning_rate_init=eta)
    peer.set_params(epsilon=1e-10)
    if optimiser == "descent":
        peer.set_params(solver="sgd", momentum=0, learning_rate_init=eta * (2 if regressing else 1))
    for _ in range(20):
        trainer.step()
        peer.partial_fit(X, y, **{} if regressing else {"classes": np.unique(y)})
    for ours, theirs in zip(trainer.model.weights, peer.coefs_, strict=True):
        assert_allclose(ours, theirs.T, atol=1e-3)


def test_scikit_learns_early_stopping_keeps_the_best_epoch_within_its_patience():
    x, y = datasets.wave(100)
    peer = MLPRegressor(hidden_layer_sizes=(8,), activation="tanh", random_state=0, max_iter=5000)
    peer.set_params(learning_rate_init=0.05, early_stopping=True, n_iter_no_change=5, tol=0)
    scores = peer.fit(x[:, None], y).validation_scores_
    kept = exercises.epoch_to_keep([-score for score in scores], patience=6)
    assert_array_equal([peer.best_validation_score_, len(scores)], [scores[kept], kept + 7])
