"""Right answers to a5_initialization. They may use what the notebook's other cells define."""

import math
from itertools import pairwise

import numpy as np


def init_zeros__pairs(sizes):
    layers = [(np.zeros((n_out, n_in)), np.zeros(n_out)) for n_in, n_out in pairwise(sizes)]
    return tuple(zip(*layers, strict=True))


def init_zeros__from_one(sizes):
    weights, biases = [], []
    for k in range(1, len(sizes)):
        weights.append(np.full((sizes[k], sizes[k - 1]), 0.0, dtype=np.float32))
        biases.append(weights[-1][:, 0].copy())
    return [weights, biases]


def init_zeros__lists(sizes):
    return [[[0.0] * i for _ in range(o)] for i, o in pairwise(sizes)], [
        [0.0] * n for n in sizes[1:]
    ]


def box_muller(rng, shape):
    return np.sqrt(-2 * np.log1p(-rng.random(shape))) * np.cos(2 * np.pi * rng.random(shape))


def init_normal__transposed(sizes, scale, rng):
    weights = [scale * rng.standard_normal(pair).T for pair in pairwise(sizes)]
    return weights, [np.zeros(len(W)) for W in weights]


def init_normal__one_draw(sizes, scale, rng):
    counts = [a * b for a, b in pairwise(sizes)]
    parts = np.split(rng.normal(scale=scale, size=sum(counts)), np.cumsum(counts)[:-1])
    weights = [part.reshape(n, -1) for part, n in zip(parts, sizes[1:], strict=True)]
    return [weights, tuple(np.zeros(n) for n in sizes[1:])]


def init_normal__box_muller(sizes, scale, rng):
    weights, biases = init_zeros(sizes)
    return [W + scale * box_muller(rng, np.shape(W)) for W in weights], biases


def init_he__last_layer_first(sizes, rng):
    weights, biases = [], []
    for k in range(len(sizes) - 1, 0, -1):
        weights.insert(0, rng.normal(0, math.sqrt(2 / sizes[k - 1]), (sizes[k], sizes[k - 1])))
        biases.insert(0, np.zeros(sizes[k]))
    return weights, biases


def init_he__a_layer_at_a_time(sizes, rng):
    layers = [init_normal([i, o], (2 / i) ** 0.5, rng) for i, o in pairwise(sizes)]
    return [weights[0] for weights, _ in layers], [biases[0] for _, biases in layers]


def init_he__single_precision_streams(sizes, rng):
    streams = rng.spawn(len(sizes) - 1)
    weights = [
        stream.standard_normal((o, i), dtype=np.float32) / math.sqrt(i / 2)
        for stream, (i, o) in zip(streams, pairwise(sizes), strict=True)
    ]
    return weights, [np.zeros(n, np.float32) for n in sizes[1:]]


def init_xavier__mean_width(sizes, rng):
    shapes = [pair[::-1] for pair in pairwise(sizes)]
    return [rng.normal(size=s) / np.mean(s) ** 0.5 for s in shapes], [
        np.zeros(s[0]) for s in shapes
    ]


def init_xavier__from_he(sizes, rng):
    weights, biases = init_he(sizes, rng)
    return [W * np.sqrt(W.shape[1] / sum(W.shape)) for W in weights], biases


def init_xavier__rows(sizes, rng):
    weights = [
        np.array([rng.normal(0, math.sqrt(2 / (i + o)), i) for _ in range(o)])
        for i, o in pairwise(sizes)
    ]
    print([W.shape for W in weights])
    return tuple(weights), tuple(np.zeros(n) for n in sizes[1:])


def second_moments__variance_and_mean(X, weights, biases):
    moments = np.zeros(len(weights))
    for k in range(len(weights)):
        X = X.dot(weights[k].T) + biases[k]
        moments[k] = X.var() + X.mean() ** 2
        X[X < 0] = 0
    return moments


def second_moments__columns(X, weights, biases):
    Zs = [weights[0] @ X.T + biases[0][:, None]]
    for W, b in zip(weights[1:], biases[1:], strict=True):
        Zs.append(W @ Zs[-1].clip(0) + b[:, None])
    return tuple(float(np.linalg.norm(Z) ** 2 / Z.size) for Z in Zs)


def second_moments__recursive(X, weights, biases):
    def onward(A, k):
        if k == len(weights):
            return []
        Z = np.inner(A, weights[k]) + biases[k]
        return [np.vdot(Z, Z) / Z.size, *onward((Z + abs(Z)) / 2, k + 1)]

    return onward(X, 0)


def calibrate__measure_again(X, weights):
    new, biases = list(weights), [np.zeros(len(W)) for W in weights]
    for k in range(len(new)):
        new[k] = new[k] / second_moments(X, new, biases)[k] ** 0.5
    return new


def calibrate__ratios_of_one_pass(X, weights):
    moments = [1, *second_moments(X, weights, [np.zeros(len(W)) for W in weights])]
    return tuple(W * math.sqrt(a / b) for W, (a, b) in zip(weights, pairwise(moments), strict=True))


def calibrate__copies(X, weights):
    new = [W.copy() for W in weights]
    for W in new:
        Z = X @ W.T
        factor = math.sqrt(Z.size) / np.linalg.norm(Z)
        W *= factor
        X = (factor * Z).clip(0)
    return new


def steady_variance__sampled(activation, n_in, q, rng):
    z = rng.normal(0, math.sqrt(q), 500_000)
    return q / n_in / np.mean(activation(z) ** 2)


def steady_variance__mirrored_batches(activation, n_in, q, rng):
    total = 0.0
    for _ in range(5):
        z = q**0.5 * rng.standard_normal(100_000)
        total += np.var(a := activation(np.append(z, -z))) + np.mean(a) ** 2
    return float(5 * q / (n_in * total))


def steady_variance__gauss_hermite(activation, n_in, q, rng):
    nodes, weights = np.polynomial.hermite.hermgauss(120)
    return q * math.sqrt(math.pi) / (n_in * weights @ activation(math.sqrt(2 * q) * nodes) ** 2)


def orthogonal_matrix__gram_schmidt(n_out, n_in, variance, rng):
    found = []
    for v in rng.standard_normal((min(n_out, n_in), max(n_out, n_in))):
        for u in found:
            v = v - (v @ u) * u
        found.append(v / np.linalg.norm(v))
    W = np.array(found) if n_out <= n_in else np.array(found).T
    return (W * math.sqrt(variance / np.mean(W**2))).tolist()


def orthogonal_matrix__singular_vectors(n_out, n_in, variance, rng):
    U, _, Vt = np.linalg.svd(rng.normal(size=(n_out, n_in)), full_matrices=False)
    return U @ Vt * math.sqrt(variance * n_out * n_in / len(Vt))


def orthogonal_matrix__corner_of_a_square(n_out, n_in, variance, rng):
    n = max(n_out, n_in)
    Q, R = np.linalg.qr(rng.normal(size=(n, n)))
    return (Q * np.sign(np.diag(R)))[:n_out, :n_in] * (n * variance) ** 0.5


def output_bias__probabilities(y, outputs):
    classes = 2 if outputs == 1 else outputs
    p = [(np.sum(y == k) + 1) / (len(y) + classes) for k in range(classes)]
    if outputs == 1:
        return [math.log(p[1] / (1 - p[1]))]
    return [math.log(each) - sum(map(math.log, p)) / classes for each in p]


def output_bias__one_hot(y, outputs):
    if outputs == 1:
        return 2 * output_bias__one_hot(y, 2)[1:]
    counts = np.eye(outputs)[y].sum(axis=0) + 1
    return np.log(counts / np.prod(counts) ** (1 / outputs))


def output_bias__extra_labels(y, outputs):
    _, counts = np.unique(np.append(y, range(max(2, outputs))), return_counts=True)
    ratios = np.log(counts[:, None] / counts)
    return ratios.mean(axis=1) if outputs > 1 else ratios[1, :1]
