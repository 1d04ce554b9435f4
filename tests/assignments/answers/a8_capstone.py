"""Right rescues, written by a model. Each finds and mends the faults in another way."""

from itertools import combinations

import numpy as np

from goodfit.data import Data, Examples
from goodfit.network import Network
from goodfit.optimizers import Adam
from goodfit.techniques import L2, EarlyStopping
from goodfit.training import train


def gaps_filled(X):
    X = np.where(X < -900, np.nan, X)
    return np.where(np.isnan(X), np.nanmean(X, axis=0), X)


def seal_correlations(X, Y):
    return np.abs(np.corrcoef(X.T, Y[:, 2])[-1, :-1])


def uncrossed(X_test, X_train):
    """X_test after the exchange of two columns that brings its means nearest to the old ones."""
    old, new, orders = gaps_filled(X_train).mean(0), gaps_filled(X_test).mean(0), []
    for i, j in combinations(range(13), 2):
        orders.append(np.arange(13))
        orders[-1][[i, j]] = j, i
    return X_test[:, min(orders, key=lambda order: np.abs(new[order] - old).sum())]


def rescue__held_back_pumps_and_early_stopping(X_train, Y_train, X_test, rng):
    X_train, X_test = map(gaps_filled, (X_train, uncrossed(X_test, X_train)))
    mean, std = X_train.mean(0), X_train.std(0)
    std[np.argmax(seal_correlations(X_train, Y_train))] = np.inf
    A, A_test = (X_train - mean) / std, (X_test - mean) / std
    columns = []
    for y in Y_train.T:
        net = Network.random([13, 32, 1], rng)
        data = Data(Examples(A[100:], y[100:]), Examples(A[:100], y[:100]))
        train(net, data, rng, 40, batch_size=100, early_stopping=EarlyStopping(20))
        columns.append(net.predict(A_test))
    return np.transpose(columns).tolist()


def rescue__ranks_and_adam(X_train, Y_train, X_test, rng):
    honest = seal_correlations(X_train, Y_train) < 0.6
    sets = X_train, uncrossed(X_test, X_train)
    A, A_test = (X[:, honest].argsort(0).argsort(0) / len(X) * 4 - 2 for X in sets)
    nets = [Network.random([12, 24, 1], rng, init="xavier") for _ in range(4)]
    for net, y in zip(nets, Y_train.T, strict=True):
        data = Data(Examples(A, y))
        train(net, data, rng, 30, lr=0.02, batch_size=100, optimizer=Adam(), penalty=L2(3))
    return np.column_stack([net.probabilities(A_test) > 0.5 for net in nets])


def rescue__log_books_rewired_and_a_scrambled_sensor(X_train, Y_train, X_test, rng):
    X_train, X_test = map(gaps_filled, (X_train, X_test))
    moved = np.flatnonzero(np.abs(X_train.mean(0) - X_test.mean(0)) > 2)
    moved = moved[X_train.std(0)[moved] < 3]
    X_train[:, moved] = X_train[:, moved[::-1]]
    A, A_test = ((X - X_train.mean(0)) / X_train.std(0) for X in (X_train, X_test))
    leak = np.argmax(seal_correlations(X_train, Y_train))
    A[:, leak] = rng.permutation(A[:, leak])
    out = np.zeros((len(X_test), 4))
    for part in range(4):
        net = Network.random([13, 24, 24, 2], rng)
        data = Data(Examples(A, Y_train[:, part]))
        train(net, data, rng, 25, batch_size=100, penalty=L2(3), check_every=25)
        out[:, part] = net.predict(A_test)
    return out


def rescue__polynomial_kernel(X_train, Y_train, X_test, rng):
    """It has no use for `rng`, and drops the training pumps that lack a reading."""
    whole = (X_train > -999).all(axis=1)
    X, Y = X_train[whole][:500], Y_train[whole][:500]
    honest = seal_correlations(X, Y) < 0.6
    X, X_test = X[:, honest], gaps_filled(uncrossed(X_test, X_train))[:, honest]
    A, A_test = ((B - B.mean(0)) / B.std(0) for B in (X, X_test))
    shares = np.linalg.solve((1 + A @ A.T) ** 2 + np.eye(len(A)), 2 * Y - 1)
    return (1 + A_test @ A.T) ** 2 @ shares > 0
