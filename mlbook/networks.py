"""Fully connected networks: forward propagation, backpropagation and training.

A network maps h⁽⁰⁾ = x through h⁽ˡ⁾ = ψ(W⁽ˡ⁾h⁽ˡ⁻¹⁾ + b⁽ˡ⁾), with no ψ on the last layer. Callers
give one row a point, as everywhere in the book. Inside, each point is a column, as in the formula.

`ACTIVATIONS` maps "identity", "sigmoid", "tanh" and "relu" to a pair: the `function` h = ψ(a), and
its `slope` ψ′(a) as a function of the output h.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlbook import _checks, _network_checks, _network_data
from mlbook._checks import Array, Labels
from mlbook._frozen import FrozenArrays
from mlbook._network_parts import ACTIVATIONS, LOSSES, OPTIMISERS, softmax
from mlbook.models import ConvergenceError

__all__ = ["ACTIVATIONS", "Network", "NetworkClassifier", "Trainer", "backpropagate", "fit_network"]

_DIVERGED = 1000  # a training loss this many times its first value is no passing spike


@dataclass(frozen=True, eq=False)
class Network(FrozenArrays):
    """A network that predicts numbers.

    Each layer has a matrix in `weights`, with one row a unit, and a vector in `biases`.
    `activations` names the ψ of each hidden layer; one name stands for them all.
    """

    weights: Sequence[Array]
    biases: Sequence[Array]
    activations: Sequence[str]

    def __post_init__(self) -> None:
        weights, biases = _network_checks.layers(self.weights, self.biases)
        activations = _network_checks.activations(self.activations, len(weights) - 1)
        vars(self).update(weights=weights, biases=biases, activations=activations)
        super().__post_init__()

    def forward(self, X: ArrayLike) -> list[Array]:
        """Every layer from the input h⁽⁰⁾ to the output h⁽ᴸ⁾, each with one row a point."""
        x = _checks.matrix(X, columns=self.weights[0].shape[1]).T.copy()
        return [h.T for h in _forward(self.weights, self.biases, self.activations, x)]

    def predict(self, X: ArrayLike) -> Array:
        """f(x) for each row of `X`: a vector, or one column an output if there are several."""
        outputs = self.forward(X)[-1]
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs


@dataclass(frozen=True, eq=False)
class NetworkClassifier(Network):
    """A network whose outputs are scores: one for two classes, or one for each of `classes`."""

    classes: Labels

    def decision_function(self, X: ArrayLike) -> Array:
        """The scores for each row of `X`. A single score is positive for `classes[1]`."""
        return super().predict(X)

    def predict(self, X: ArrayLike) -> Labels:
        """The label for each row of `X`."""
        return self.classes[self._class_scores(X).argmax(axis=0)]

    def predict_proba(self, X: ArrayLike) -> Array:
        """Probabilities, with one row a point and one column for each of `classes`."""
        return softmax(self._class_scores(X)).T

    def _class_scores(self, X: ArrayLike) -> Array:
        scores = self.forward(X)[-1].T
        # The softmax of (0, f) is (1 − sigmoid(f), sigmoid(f)).
        return np.vstack([np.zeros_like(scores), scores]) if len(scores) == 1 else scores


def _forward(
    weights: Sequence[Array], biases: Sequence[Array], activations: Sequence[str], x: Array
) -> list[Array]:
    h = [x]
    for W, b, name in zip(weights, biases, [*activations, "identity"], strict=True):
        a = W.dot(h[-1])
        a += b[:, None]
        h.append(ACTIVATIONS[name].function(a))
    return h


def _backward(
    weights: Sequence[Array], activations: Sequence[str], h: list[Array], slope: Array
) -> tuple[list[Array], list[Array]]:
    """The chain rule, from the loss's `slope` at the output back to the first layer."""
    by_weights: list[Array] = []
    by_biases: list[Array] = []
    delta = slope / slope.shape[1]  # ∂(mean loss)/∂a, where a = Wh + b is the layer before its ψ
    for layer in reversed(range(len(weights))):
        by_weights.insert(0, delta.dot(h[layer].T))
        by_biases.insert(0, delta.sum(axis=1))
        if layer > 0:
            delta = weights[layer].T.dot(delta)
            delta *= ACTIVATIONS[activations[layer - 1]].slope(h[layer])
    return by_weights, by_biases


def backpropagate(
    network: Network, X: ArrayLike, y: ArrayLike, *, loss: str = "squared"
) -> tuple[list[Array], list[Array]]:
    """The gradient of the mean loss: two lists, shaped like `network.weights` and `.biases`.

    `y` holds numbers for the squared loss, and otherwise a classifier's labels. A plain `Network`
    takes ±1 for the logistic loss, and the number of the true output for cross-entropy.
    """
    loss = _network_checks.choice("loss", loss, LOSSES)
    inputs, outputs = network.weights[0].shape[1], len(network.biases[-1])
    names = _network_data.classes_of_outputs(outputs, loss, getattr(network, "classes", None))
    x, targets = _network_data.as_columns(X, y, loss, names, inputs, outputs)
    h = _forward(network.weights, network.biases, network.activations, x)
    return _backward(network.weights, network.activations, h, LOSSES[loss].slope(h[-1], targets))


class Trainer:
    """Minimises mean loss + λ·(sum of the squared weights), as far as `step` is told to go.

    - `widths`: the units in each hidden layer. The limits are 10 million parameters, and 100
      million for rows × units.
    - `activation`: a name in `ACTIVATIONS`, or one for each hidden layer.
    - `loss`: "squared" for numbers (summed over the columns of `y`, if it has several),
      "logistic" for two classes, "cross_entropy" for any number.
    - `optimiser`: "adam", or "descent" for plain steps of `learning_rate` times the gradient.
    - `batch_size`: the rows behind each update; None for all of them.
    - `lam`: the weight decay λ. Biases are not penalised.
    - `initial_scale`: starting weights are Gaussian, with this deviation over the root of the
      unit's number of inputs. Biases start at zero.
    - `validation`: held-out rows `(X, y)`, to be watched and never trained on.
    - `seed`: fixes the starting weights and the order of the rows.

    The start and the steps are made on standardised targets and inputs (an input that would pass
    ±3 is shrunk further), so that one learning rate suits data in any units. The models, the losses
    and the penalty are in the caller's units.

    `epochs`, `training_losses` and `validation_losses` are lists with an entry for the start and
    for each call of `step`. The losses leave out the penalty. `best_model` is the model at the
    lowest validation loss among those, reached at `best_epoch`; with no validation rows both follow
    the training loss.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        widths: Sequence[int] = (8,),
        activation: str | Sequence[str] = "tanh",
        loss: str = "squared",
        optimiser: str = "adam",
        learning_rate: float = 0.01,
        batch_size: int | None = 256,
        lam: float = 0.0,
        initial_scale: float = 1.0,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
        seed: int = 0,
    ) -> None:
        self._loss = LOSSES[_network_checks.choice("loss", loss, LOSSES)]
        self._optimiser = OPTIMISERS[_network_checks.choice("optimiser", optimiser, OPTIMISERS)]()
        self._learning_rate = _checks.positive("learning_rate", learning_rate)
        self._random = np.random.default_rng(_checks.count("seed", seed, least=0))
        self._data = data = _network_data.StandardisedData(X, y, loss, validation)
        points = data.x.shape[1]
        self._batch_size = points if batch_size is None else _checks.count("batch_size", batch_size)
        sizes = _network_checks.sizes(len(data.x), widths, len(data.y), points)
        self._activations = _network_checks.activations(activation, len(sizes) - 2)

        # The weights and biases are views of one vector, which an update moves all at once.
        self._parameters, self._weights, self._biases = _zeros(sizes)
        initial_scale = _checks.non_negative("initial_scale", initial_scale)
        for W in self._weights:
            W[:] = self._random.normal(0, initial_scale / np.sqrt(W.shape[1]), W.shape)
        self._decay, by_layer, _ = _zeros(sizes)
        for decay, units in zip(by_layer, data.weight_units(len(by_layer)), strict=True):
            decay[:] = 2 * _checks.non_negative("lam", lam) * (units / data.y_scale) ** 2

        self.epochs: list[int] = []
        self.training_losses: list[float] = []
        self.validation_losses: list[float] = []
        self._lowest = np.inf
        self._diverged_by: int | None = None
        self._record(epoch=0)

    def step(self, epochs: int = 1) -> None:
        """Pass over the training rows `epochs` times, then record the losses.

        A run that diverges raises `ConvergenceError`, then and on every later call. It keeps the
        model from before the call.
        """
        first = self.epochs[-1]
        last = first + _checks.count("epochs", epochs)
        if self._diverged_by is None:
            try:
                with np.errstate(over="raise", invalid="raise"):
                    for _ in range(first, last):
                        for x, y in self._batches():
                            self._update(x, y)
                    self._record(last)
                return
            except FloatingPointError:
                self._diverged_by = last
        raise _divergence(self._learning_rate, self._diverged_by)

    @property
    def model(self) -> Any:
        """A frozen copy of the network as it now is: a `Network` or a `NetworkClassifier`."""
        return self._freeze(*self._latest)

    @property
    def best_model(self) -> Any:
        """The network at `best_epoch`, which is what early stopping keeps."""
        return self._freeze(*self._best)

    def _batches(self) -> list[tuple[Array, Array]]:
        x, y, size = self._data.x, self._data.y, self._batch_size
        if size >= x.shape[1]:
            return [(x, y)]
        order = self._random.permutation(x.shape[1])
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        return [(x.take(batch, axis=1), y.take(batch, axis=1)) for batch in batches]

    def _update(self, x: Array, y: Array) -> None:
        h = _forward(self._weights, self._biases, self._activations, x)
        slope = self._loss.slope(h[-1], y)
        by_weights, by_biases = _backward(self._weights, self._activations, h, slope)
        gradient = np.concatenate(by_weights + by_biases, axis=None)
        gradient += self._decay * self._parameters
        self._parameters -= self._learning_rate * self._optimiser.direction(gradient)

    def _mean_loss(self, x: Array, y: Array) -> float:
        outputs = _forward(self._weights, self._biases, self._activations, x)[-1]
        return float(self._loss.value(outputs, y).mean()) * self._data.y_scale**2

    def _record(self, epoch: int) -> None:
        loss = self._mean_loss(self._data.x, self._data.y)
        if epoch > 0 and not loss <= _DIVERGED * self._loss_at_start():
            raise FloatingPointError
        self.epochs.append(epoch)
        self.training_losses.append(loss)
        if self._data.validation is not None:
            loss = self._mean_loss(*self._data.validation)
            self.validation_losses.append(loss)
        self._latest = [W.copy() for W in self._weights], [b.copy() for b in self._biases]
        if epoch == 0 or loss < self._lowest:
            self._lowest, self._best, self.best_epoch = loss, self._latest, epoch

    def _loss_at_start(self) -> float:
        # The floor keeps a start that happens to fit from making every later loss look huge.
        return max(self.training_losses[0], self._data.y_scale**2 / 2)

    def _freeze(self, weights: list[Array], biases: list[Array]) -> Network:
        weights, biases = self._data.in_given_units(weights, biases)
        if self._data.classes is None:
            return Network(weights, biases, self._activations)
        return NetworkClassifier(weights, biases, self._activations, self._data.classes)


def fit_network(
    X: ArrayLike,
    y: ArrayLike,
    *,
    widths: Sequence[int] = (8,),
    activation: str | Sequence[str] = "tanh",
    loss: str = "squared",
    epochs: int = 500,
    patience: int = 20,
    **options: Any,
) -> Any:
    """Train for `epochs` passes over the rows, and return a `Network` or a `NetworkClassifier`.

    It takes every option of `Trainer`: `learning_rate`, `batch_size`, `lam`, `seed` and the rest.
    Given `validation=(X, y)` it stops early, once `patience` epochs in a row have not lowered the
    loss on those rows, and returns the best model seen.

    The objective is not convex, so the result need not be a minimum. A run that diverges, or ends
    with several times the loss that it began with, raises `ConvergenceError`.
    """
    epochs, patience = _checks.count("epochs", epochs), _checks.count("patience", patience)
    trainer = Trainer(X, y, widths=widths, activation=activation, loss=loss, **options)
    watching = bool(trainer.validation_losses)
    while (done := trainer.epochs[-1]) < epochs:
        if watching and done - trainer.best_epoch >= patience:
            break
        # Measuring the loss costs a pass over the rows, so it is rare unless it decides the stop.
        trainer.step(1 if watching else min(25, epochs - done))
    if min(trainer.training_losses[1 if watching else -1 :]) > 3 * trainer._loss_at_start():
        raise _divergence(trainer._learning_rate, done)
    return trainer.best_model if watching else trainer.model


def _zeros(sizes: list[int]) -> tuple[Array, list[Array], list[Array]]:
    """One vector, and views of it as each layer's matrix and then each layer's biases."""
    shapes = [(after, before) for before, after in pairwise(sizes)]
    ends = np.cumsum([rows * columns for rows, columns in shapes] + sizes[1:])
    vector = np.zeros(ends[-1])
    parts = np.split(vector, ends[:-1])
    weights = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)]
    return vector, weights, parts[len(shapes) :]


def _divergence(learning_rate: float, epoch: int) -> ConvergenceError:
    return ConvergenceError(
        f"Training diverged by epoch {epoch}: the loss grew instead of falling. learning_rate is "
        f"{learning_rate:g}, which is too large here. Try {learning_rate / 10:g} or less."
    )
