"""A small network from a window of columns to what stands at one of them, trained by Adam."""

from collections.abc import Callable

import numpy as np
from families import SYMBOLS
from numpy.typing import NDArray

Floats = NDArray[np.float32]

EMBEDDING, BATCH = 12, 512


def softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


class Network:
    """Each column is embedded, and the window passes layers with rectifiers between them. The
    column at `own` also enters the first layer whole."""

    def __init__(
        self, window: int, own: int, sizes: list[int], random: np.random.Generator
    ) -> None:
        def drawn(rows: int, columns: int, spread: float) -> Floats:
            return random.normal(0, spread, (rows, columns)).astype(np.float32)

        inputs = [window * EMBEDDING + SYMBOLS, *sizes[:-1]]
        self.window, self.own = window, own
        self.embedding = drawn(SYMBOLS, EMBEDDING, 0.3)
        self.weights = [drawn(n, m, n**-0.5) for n, m in zip(inputs, sizes)]
        self.biases = [drawn(1, size, 0) for size in sizes]

    def layers(self, windows: Floats) -> list[Floats]:
        embedded = windows.reshape(-1, SYMBOLS) @ self.embedding
        values = [np.hstack([embedded.reshape(len(windows), -1), windows[:, self.own]])]
        for depth, (weights, bias) in enumerate(zip(self.weights, self.biases), 1):
            sums = values[-1] @ weights + bias
            values.append(sums if depth == len(self.weights) else np.maximum(sums, 0))
        return values

    def gradients(
        self, windows: Floats, values: list[Floats], error: Floats
    ) -> list[Floats]:
        of_weights: list[Floats] = []
        of_biases: list[Floats] = []
        for depth in reversed(range(len(self.weights))):
            of_weights.insert(0, values[depth].T @ error)
            of_biases.insert(0, error.sum(axis=0, keepdims=True))
            error = error @ self.weights[depth].T
            if depth:
                error *= values[depth] > 0
        error = error[:, :-SYMBOLS].reshape(-1, EMBEDDING)
        return [windows.reshape(-1, SYMBOLS).T @ error, *of_weights, *of_biases]

    def train(
        self,
        steps: int,
        draw: Callable[[], tuple[Floats, Floats]],
        error: Callable[[Floats, Floats], Floats],
    ) -> None:
        """`draw` gives a batch of windows and targets, and `error` the gradient at the outputs."""
        parameters = [self.embedding, *self.weights, *self.biases]
        means = [np.zeros_like(one) for one in parameters]
        squares = [np.zeros_like(one) for one in parameters]
        for step in range(steps):
            windows, targets = draw()
            values = self.layers(windows)
            gradients = self.gradients(windows, values, error(values[-1], targets))
            rate = 2e-3 * min((step + 1) / 200, 1 - step / steps)
            for one, mean, square, gradient in zip(
                parameters, means, squares, gradients
            ):
                # The small terms keep unused weights from becoming subnormal, which is slow.
                mean += 0.1 * (gradient + 1e-20 - mean)
                square += 0.01 * (gradient * gradient + 1e-10 - square)
                one -= rate * (mean / np.sqrt(square) + 0.03 * one)

    def to_bytes(self) -> bytes:
        """The shape as 32-bit integers, and then the weights as 32-bit floats, row by row."""
        sizes = [bias.size for bias in self.biases]
        shape = np.array([self.window, self.own, EMBEDDING, len(sizes), *sizes], "<u4")
        layers = [part for pair in zip(self.weights, self.biases) for part in pair]
        numbers = np.concatenate([part.ravel() for part in [self.embedding, *layers]])
        return shape.tobytes() + numbers.astype("<f4").tobytes()
