"""Right answers to a2_l2. They may use what the notebook's other cells define."""

import math

import numpy as np


def l2_penalty__norms(weights, lam, m):
    return 0.5 * lam / m * np.sum([np.linalg.norm(W, "fro") ** 2 for W in weights])


def l2_penalty__loops(weights, lam, m):
    total = 0
    for W in weights:
        for row in W:
            for w in row:
                total += float(w) * float(w)
    print("sum of squares:", total)
    return total * lam / 2 / m


def l2_penalty__one_vector(weights, lam, m):
    if lam == 0:
        return 0
    w = np.concatenate(weights, axis=None)
    return np.array(w @ w * lam / (m + m))


def l1_penalty__vector_norms(weights, lam, m):
    return sum(np.linalg.norm(W.ravel(), 1) * lam / m for W in weights)


def l1_penalty__python(weights, lam, m):
    return math.fsum(abs(w) for W in weights for w in W.flat) * lam / m


def l1_penalty__two_halves(weights, lam, m):
    w = np.hstack([W.flatten() for W in weights])
    return (w[w > 0].sum() - w[w < 0].sum()) / m * lam


def l2_gradient__as_differentiated(W, lam, m):
    return lam / (2 * m) * 2 * W


def l2_gradient__lists(W, lam, m):
    return [[lam * w / m for w in row] for row in W.tolist()]


def l2_gradient__copy(W, lam, m):
    gradient = W.copy()
    gradient *= lam
    gradient /= m
    return gradient


def l1_gradient__comparisons(W, lam, m):
    return ((W > 0).astype(int) - (W < 0)) * lam / m


def l1_gradient__quotient_that_warns(W, lam, m):
    return np.nan_to_num(W / np.abs(W)) * lam / m


def l1_gradient__guarded_quotient(W, lam, m):
    return lam / m * W / (np.abs(W) + (W == 0))


def l1_gradient__lists(W, lam, m):
    return [[math.copysign(lam / m, w) if w else 0 for w in row] for row in W]


def regularized_step__decay_factor(W, dW, lr, lam, m):
    return (1 - lr * lam / m) * W - lr * dW


def regularized_step__copy(W, dW, lr, lam, m):
    new = np.array(W)
    new -= lr * dW
    new -= lr * lam * W / m
    return new


def regularized_step__entries(W, dW, lr, lam, m):
    new = np.empty(W.shape)
    for i in np.ndindex(W.shape):
        new[i] = W[i] - lr * dW[i] - lr * lam / m * W[i]
    return new


def network_cost__probabilities(X, y, weights, biases, lam, m):
    Z = forward(X, weights, biases)[1]
    log_P = Z - Z.max(1)[:, None] + np.log(softmax(Z).max(1))[:, None]
    return -log_P[range(len(y)), y].mean() + lam * sum(np.vdot(W, W) for W in weights) / 2 / m


def network_cost__own_pass(X, y, weights, biases, lam, m):
    A, squares = X.T, 0
    for W, b in zip(weights, biases, strict=True):
        Z = W @ A + b[:, None]
        A, squares = Z.clip(0), squares + np.trace(W @ W.T)
    return float(cross_entropy(Z.T, y) + 0.5 * squares * lam / m)


def network_cost__an_example_at_a_time(X, y, weights, biases, lam, m):
    _, Z = forward(X, weights, biases)
    losses = [np.logaddexp.reduce(z) - z[label] for z, label in zip(Z, y, strict=True)]
    return sum(losses) / len(losses) + sum(l2_penalty([W], lam, m) for W in weights)


def network_gradients__dictionary_cache(X, y, weights, biases, lam, m):
    L, A, Z = len(weights), {0: X}, {}
    for k in range(1, L + 1):
        Z[k] = A[k - 1] @ weights[k - 1].T + biases[k - 1]
        A[k] = np.maximum(Z[k], 0)
    dWs, dbs, dZ = [None] * L, [None] * L, softmax(Z[L]) - np.eye(Z[L].shape[1])[y]
    for k in range(L, 0, -1):
        dWs[k - 1] = dZ.T @ A[k - 1] / len(X) + lam / m * weights[k - 1]
        dbs[k - 1] = dZ.mean(axis=0)
        if k > 1:
            dZ = dZ @ weights[k - 1] * (Z[k - 1] > 0)
    return dWs, dbs


def network_gradients__deltas_first(X, y, weights, biases, lam, m):
    inputs, Z = forward(X, weights, biases)
    deltas = [output_gradient(Z, y)]
    for k in range(len(weights) - 1, 0, -1):
        deltas = [deltas[0].dot(weights[k]) * np.sign(inputs[k]), *deltas]
    layers = zip(deltas, inputs, weights, strict=True)
    dWs = tuple(np.einsum("mo,mi->oi", d, A) + W * lam / m for d, A, W in layers)
    return [dWs, tuple(d.sum(0) for d in deltas)]


def network_gradients__recursive(X, y, weights, biases, lam, m):
    def through(A, k):
        Z = A @ weights[k].T + biases[k]
        if k == len(weights) - 1:
            dZ, dWs, dbs = output_gradient(Z, y), [], []
        else:
            dZ, dWs, dbs = through(Z * (Z > 0), k + 1)
            dZ[Z <= 0] = 0
        return dZ @ weights[k], [dZ.T @ A + weights[k] / m * lam, *dWs], [dZ.sum(0), *dbs]

    return through(X, 0)[1:]


def group_gradient__column_by_column(W, lam, m):
    gradient = np.zeros_like(W)
    for j, column in enumerate(W.T):
        if column.any():
            gradient[:, j] = lam * column / (m * (column @ column) ** 0.5)
    return gradient


def group_gradient__mends_nan(W, lam, m):
    return np.nan_to_num(W / np.sqrt((W * W).sum(0, keepdims=True))) * lam / m


def group_gradient__floor_under_the_length(W, lam, m):
    return (W @ np.diag(lam / m / np.maximum(np.hypot.reduce(np.abs(W)), 1e-200))).tolist()


def group_shrink__cases(W, t):
    lengths = np.sqrt(np.einsum("ij,ij->j", W, W))
    shrunk = [w * (1 - t / r) if r > t else 0 * w for w, r in zip(W.T, lengths, strict=True)]
    return np.column_stack(shrunk)


def group_shrink__minus_the_projection(W, t):
    inside = W.copy()
    long = np.linalg.norm(W, axis=0) > t
    inside[:, long] *= t / np.linalg.norm(W[:, long], axis=0)
    return W - inside


def group_shrink__where(W, t):
    lengths = np.sum(W**2, axis=0) ** 0.5
    return np.where(lengths <= t, 0, W - t * W / lengths).tolist()


def rebalance__unit_by_unit(W1, b1, W2):
    W1, b1, W2 = W1.copy(), b1.copy(), W2.copy()
    for j in range(len(b1)):
        if W1[j].any() and W2[:, j].any():
            c = (np.sum(W2[:, j] ** 2) / np.sum(W1[j] ** 2)) ** 0.25
            W1[j], b1[j], W2[:, j] = c * W1[j], c * b1[j], W2[:, j] / c
    return [W1, b1, W2]


def rebalance__geometric_mean(W1, b1, W2):
    a, d = np.sqrt((W1**2).sum(1)), np.sqrt((W2**2).sum(0))
    target = np.sqrt(a * d)
    up, down = np.where(target > 0, target / a, 1), np.where(target > 0, target / d, 1)
    return np.diag(up) @ W1, up * b1, W2 @ np.diag(down)


def rebalance__logarithms(W1, b1, W2):
    log_c = (np.log(np.linalg.norm(W2, axis=0)) - np.log(np.linalg.norm(W1, axis=1))) / 2
    log_c[~np.isfinite(log_c)] = 0
    return (W1.T * np.exp(log_c)).T, list(b1 * np.exp(log_c)), W2 * np.exp(-log_c)
