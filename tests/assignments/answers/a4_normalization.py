"""Right answers to a4_normalization, written by a model in ways that students might."""

import math
import statistics
from fractions import Fraction

import numpy as np


def fit_standardizer__threshold(X):
    std = X.std(axis=0)
    std[std < 1e-12] = 1
    return X.mean(axis=0), std


def fit_standardizer__isclose(X):
    mean = X.sum(axis=0) / len(X)
    std = np.linalg.norm(X - mean, axis=0) / np.sqrt(len(X))
    return np.stack([mean, np.where(np.isclose(std, 0), 1, std)])


def fit_standardizer__exact_arithmetic(X):
    columns = X.T.tolist()
    return [statistics.mean(c) for c in columns], [statistics.pstdev(c) or 1 for c in columns]


def fit_standardizer__counts_values(X):
    std = [column.std() if len(np.unique(column)) > 1 else 1.0 for column in X.T]
    return np.average(X, axis=0), np.array(std)


def standardize__loops(X, mean, std):
    return [[(x - m) / s for x, m, s in zip(row, mean, std, strict=True)] for row in X]


def standardize__in_place_on_a_copy(X, mean, std):
    out = X.astype(float)
    out -= mean.reshape(1, -1)
    out /= std.reshape(1, -1)
    return out


def standardize__affine_map(X, mean, std):
    return X @ np.diag(1 / std) - mean / std


def standardize_sets__one_by_one(X_train, X_dev, X_test):
    mean, std = X_train.mean(0), X_train.std(0)
    std[np.ptp(X_train, axis=0) == 0] = 1
    return (X_train - mean) / std, (X_dev - mean) / std, (X_test - mean) / std


def standardize_sets__stacked(X_train, X_dev, X_test):
    X, m = np.vstack([X_train, X_dev, X_test]), len(X_train)
    X -= X[:m].mean(0)
    X /= np.where(X[:m].std(0) > 1e-9, X[:m].std(0), 1)
    return np.split(X, [m, m + len(X_dev)])


def standardize_sets__column_by_column(X_train, X_dev, X_test):
    results = [X.copy() for X in (X_train, X_dev, X_test)]
    for j, column in enumerate(X_train.T.tolist()):
        for X in results:
            X[:, j] = (X[:, j] - statistics.mean(column)) / (statistics.pstdev(column) or 1)
    return results


def clip_by_global_norm__one_vector(grads, max_norm):
    norm = np.linalg.norm(np.concatenate([grad.ravel() for grad in grads]))
    if norm <= max_norm:
        return grads
    return [grad / norm * max_norm for grad in grads]


def clip_by_global_norm__as_pytorch(grads, max_norm):
    norm = np.linalg.norm([np.linalg.norm(grad) for grad in grads])
    return tuple(grad * min(1.0, max_norm / (norm + 1e-6)) for grad in grads)


def clip_by_global_norm__warns_at_zero(grads, max_norm):
    norm = np.float64(math.hypot(*(entry for grad in grads for entry in grad.flat)))
    copies = [grad.copy() for grad in grads]
    for copy in copies:
        copy *= np.minimum(1, max_norm / norm)
    return copies


def fit_standardizer__replaces_zero(X):
    std = X.std(axis=0)
    std[std == 0] = 1
    return X.mean(axis=0), std


def merge_statistics__by_the_gap(first, second):
    (m, mean_a, var_a), (n, mean_b, var_b) = first, second
    gap = mean_b - mean_a
    squares = m * var_a + n * var_b + gap**2 * m * n / (m + n)
    return m + n, mean_a + gap * n / (m + n), squares / (m + n)


def merge_statistics__shifted_squares(first, second):
    if not first[0] or not second[0]:
        return first if first[0] else second
    weights, means = [first[0], second[0]], np.stack([first[1], second[1]]) - first[1]
    mean = np.average(means, axis=0, weights=weights)
    squares = np.average(means**2 + [first[2], second[2]], axis=0, weights=weights)
    return [np.sum(weights), mean + first[1], squares - mean**2]


def merge_statistics__exact_fractions(first, second):
    count, means, variances = first[0] + second[0], [], []
    for j in range(len(first[1])):
        parts = [(n, Fraction(mean[j]), Fraction(var[j])) for n, mean, var in (first, second)]
        mean = sum(n * centre for n, centre, _ in parts) / count
        means.append(float(mean))
        variances.append(float(sum(n * (v + c * c) for n, c, v in parts) / count - mean * mean))
    return count, means, variances


def whitening_matrix__singular_values(X, eps):
    _, singular, rows = np.linalg.svd(X - X.mean(0))
    variances = np.zeros(X.shape[1])
    variances[: len(singular)] = singular**2 / len(X)
    return rows.T @ np.diag((variances + eps) ** -0.5) @ rows


def whitening_matrix__outer_products(X, eps):
    precision = np.linalg.inv(np.cov(X, rowvar=False, ddof=0) + eps * np.eye(X.shape[1]))
    values, vectors = np.linalg.eigh(precision)
    return sum(math.sqrt(v) * np.outer(u, u) for v, u in zip(values, vectors.T, strict=True))


def whitening_matrix__iteration(X, eps):
    X = X - X[0]
    C = X.T @ X / len(X) - np.outer(X.mean(0), X.mean(0)) + eps * np.eye(X.shape[1])
    root, inverse_root = C / np.trace(C), np.eye(len(C))
    for _ in range(30):
        root, inverse_root = (
            (root + np.linalg.inv(inverse_root)) / 2,
            (inverse_root + np.linalg.inv(root)) / 2,
        )
    return (inverse_root / np.sqrt(np.trace(C))).tolist()


def fold_inputs__by_probing(W, b, mean, M):
    def layer(X):
        return (X - mean) @ M @ W.T + b

    at_zero = layer(np.zeros(len(mean)))
    return (layer(np.eye(len(mean))) - at_zero).T, at_zero


def fold_inputs__einsum(W, b, mean, M):
    return [np.einsum("uk,nk->un", W, M), b - np.einsum("n,nk,uk->u", mean, M, W)]


def fold_inputs__unit_by_unit(W, b, mean, M):
    return [M.dot(w) for w in W], [float(c - mean.dot(M).dot(w)) for w, c in zip(W, b, strict=True)]
