"""The compiled training loop of a network with two rectified layers, in float32.

All weights lie in one vector, layer after layer. A layer's last row holds its biases.
"""

import numba
import numpy as np

from rashomon_dalex.arrays import Array

IDENTITY, LOGISTIC, SOFTMAX = 0, 1, 2
_compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)


@_compiled
def _forward(inputs: Array, layer: Array, floor: float) -> Array:
    units = np.dot(inputs, layer[:-1])
    biases, least = layer[-1], np.float32(floor)
    for row in range(len(units)):
        for k in range(len(biases)):
            units[row, k] = max(units[row, k] + biases[k], least)
    return units


@_compiled
def _slopes(inputs: Array, errors: Array, slopes: Array) -> None:
    np.dot(inputs.T, errors, slopes[:-1])
    of_biases = slopes[-1]
    for k in range(len(of_biases)):
        of_biases[k] = 0
    for row in range(len(errors)):
        for k in range(len(of_biases)):
            of_biases[k] += errors[row, k]


@_compiled
def _backward(inputs: Array, errors: Array, layer: Array) -> Array:
    earlier = np.dot(errors, layer[:-1].T)
    for row in range(len(earlier)):
        for k in range(earlier.shape[1]):
            earlier[row, k] = earlier[row, k] if inputs[row, k] > 0 else np.float32(0)
    return earlier


@_compiled
def layers_of(vector: Array, sizes: Array) -> tuple[Array, Array, Array]:
    first = (sizes[0] + 1) * sizes[1]
    second = first + (sizes[1] + 1) * sizes[2]
    return (
        vector[:first].reshape(sizes[0] + 1, sizes[1]),
        vector[first:second].reshape(sizes[1] + 1, sizes[2]),
        vector[second:].reshape(sizes[2] + 1, sizes[3]),
    )


@_compiled
def gradient(
    vector: Array, sizes: Array, x: Array, y: Array, w: Array, link: int, out: Array
) -> None:
    """Of the weighted mean of the log loss, or of half the squared error."""
    layers, slopes = layers_of(vector, sizes), layers_of(out, sizes)
    first = _forward(x, layers[0], 0.0)
    second = _forward(first, layers[1], 0.0)
    errors = _forward(second, layers[2], -1e30)
    for row in range(len(x)):
        total = 1.0
        if link != IDENTITY:
            top = 0.0 if link == LOGISTIC else -1e30
            for k in range(sizes[3]):
                top = max(top, errors[row, k])
            total = np.exp(-top) if link == LOGISTIC else 0.0
            for k in range(sizes[3]):
                errors[row, k] = np.exp(errors[row, k] - top)
                total += errors[row, k]
        for k in range(sizes[3]):
            errors[row, k] = (errors[row, k] / total - y[row, k]) * w[row] / len(x)
    _slopes(second, errors, slopes[2])
    errors = _backward(second, errors, layers[2])
    _slopes(first, errors, slopes[1])
    _slopes(x, _backward(first, errors, layers[1]), slopes[0])


@_compiled
def descend(
    state: Array,
    sizes: Array,
    x: Array,
    y: Array,
    w: Array,
    batches: Array,
    link: int,
    n_done: int,
    rate: float,
    decay: Array,
) -> None:
    """One step of AdamW for each row of `batches`, which names rows of the data.

    `state` holds the weights, Adam's two moments, and a running mean of the weights. That mean is
    the model, as it is far less noisy than the last step.
    """
    vector, momentum, squares, mean = state[0], state[1], state[2], state[3]
    slopes, size = np.empty(len(vector), np.float32), batches.shape[1]
    own_x, own_y = np.empty((size, sizes[0]), np.float32), np.empty((size, sizes[3]), np.float32)
    own_w = np.empty(size, np.float32)
    for number in range(len(batches)):
        for place in range(size):
            row = batches[number, place]
            own_w[place] = w[row]
            for k in range(x.shape[1]):
                own_x[place, k] = x[row, k]
            for k in range(y.shape[1]):
                own_y[place, k] = y[row, k]
        gradient(vector, sizes, own_x, own_y, own_w, link, slopes)
        step = n_done + number + 1.0
        pace = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
        newest, tiny = np.float32(8 / (step + 7)), np.float32(1e-12)
        for k in range(len(vector)):
            # The tiny terms keep dead units clear of subnormal numbers, which are very slow.
            momentum[k] += np.float32(0.1) * (slopes[k] + tiny - momentum[k])
            squares[k] += np.float32(0.01) * (slopes[k] * slopes[k] + tiny - squares[k])
            vector[k] -= pace * momentum[k] / np.sqrt(squares[k]) + decay[k] * vector[k]
            mean[k] += newest * (vector[k] - mean[k])
