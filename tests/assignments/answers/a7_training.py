"""Right answers to a7_training, written by a model in ways that students might."""

import itertools

import numpy as np


def linear_decay__share_left(lr0, epoch, epochs):
    return lr0 * (1 - epoch / epochs)


def linear_decay__table(lr0, epoch, epochs):
    return np.linspace(lr0, 0, epochs + 1)[epoch]


def linear_decay__repeated_subtraction(lr0, epoch, epochs):
    lr = lr0
    for _ in range(epoch):
        lr -= lr0 / epochs
    return max(lr, 0)


def momentum_step__rebinding(w, v, grad, lr, beta):
    v = beta * v + grad
    w = w - lr * v
    return w, v


def momentum_step__entry_by_entry(w, v, grad, lr, beta):
    w, v = w.copy(), v.copy()
    for index in np.ndindex(w.shape):
        v[index] = v[index] * beta + grad[index]
        w[index] -= lr * v[index]
    return [w, v]


def momentum_step__one_linear_map(w, v, grad, lr, beta):
    return np.tensordot([[1, -lr * beta, -lr], [0, beta, 1]], [w, v, grad], axes=1)


def early_stopping__counter(dev_losses, patience, min_delta=0.0):
    best, best_epoch, waited = float("inf"), None, 0
    for epoch, loss in enumerate(dev_losses):
        if best - loss > min_delta:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
            if waited >= patience:
                return epoch, best_epoch
    return len(dev_losses) - 1, best_epoch


def early_stopping__looks_through_windows(dev_losses, patience, min_delta=0.0):
    losses, best = np.array(dev_losses), 0
    while (better := losses[best + 1 : best + 1 + patience] + min_delta < losses[best]).any():
        best += 1 + better.argmax()
    return np.array([min(best + patience, len(losses) - 1), best])


def early_stopping__running_best(dev_losses, patience, min_delta=0.0):
    def keep(best, epoch):
        return epoch if dev_losses[epoch] < dev_losses[best] - min_delta else best

    pairs = list(enumerate(itertools.accumulate(range(len(dev_losses)), keep)))
    return next(([stop, best] for stop, best in pairs if stop - best >= patience), pairs[-1])


def shift_images__pixel_by_pixel(images, dy, dx):
    out = np.zeros_like(images)
    _, h, w = images.shape
    for row, column in itertools.product(range(h), range(w)):
        if 0 <= row + dy < h and 0 <= column + dx < w:
            out[:, row + dy, column + dx] = images[:, row, column]
    return out


def shift_images__pad_and_crop(images, dy, dx):
    _, h, w = images.shape
    p = max(abs(dy), abs(dx))
    return np.pad(images, [(0, 0), (p, p), (p, p)])[:, p - dy : p - dy + h, p - dx : p - dx + w]


def shift_images__roll_and_blank(images, dy, dx):
    out = np.roll(images, (dy, dx), axis=(1, 2))
    out[:, slice(dy) if dy >= 0 else slice(dy, None)] = 0
    out[:, :, slice(dx) if dx >= 0 else slice(dx, None)] = 0
    return out


def shift_images__slices(images, dy, dx):
    _, h, w = images.shape
    out = np.zeros(images.shape)
    if abs(dy) < h and abs(dx) < w:
        kept = images[:, max(-dy, 0) : h - max(dy, 0), max(-dx, 0) : w - max(dx, 0)]
        out[:, max(dy, 0) : h + min(dy, 0), max(dx, 0) : w + min(dx, 0)] = kept
    return out


def nesterov_step__through_w(p, v, grad, lr, beta):
    w, v = momentum_step(p + lr * beta * v, v, grad, lr, beta)
    return w - lr * beta * v, v


def nesterov_step__old_velocity(p, v, grad, lr, beta):
    return [p - lr * beta**2 * v - lr * (1 + beta) * grad, beta * v + grad]


def nesterov_step__both_velocities(p, v, grad, lr, beta):
    new = v * beta
    new += grad
    return (p + lr * (beta * v - (1 + beta) * new)).tolist(), new.tolist()


def plateau_rates__two_counters(dev_losses, lr0, patience, factor, cooldown, min_lr):
    out, bad, rest = [], 0, 0
    for epoch, loss in enumerate(dev_losses):
        bad = 0 if all(loss < earlier for earlier in dev_losses[:epoch]) else bad + 1
        if rest > 0:
            rest, bad = rest - 1, 0
        if bad >= patience:
            lr0, bad, rest = max(lr0 * factor, min_lr), 0, cooldown
        out.append(lr0)
    return out


def plateau_rates__windows(dev_losses, lr0, patience, factor, cooldown, min_lr):
    stalled = np.append(False, np.diff(np.minimum.accumulate(dev_losses)) == 0)
    cuts, start = np.zeros(len(stalled)), 0
    while start + patience <= len(stalled):
        if stalled[start : start + patience].all():
            cuts[start + patience - 1] = 1
            start += patience + cooldown
        else:
            start += 1
    return np.maximum(lr0 * factor ** np.cumsum(cuts), min_lr)


def plateau_rates__negative_count(dev_losses, lr0, patience, factor, cooldown, min_lr):
    rates, best, count = [lr0], dev_losses[0], 0
    for loss in dev_losses[1:]:
        count = min(count + 1, 0) if loss < best else count + 1
        best, cut = min(best, loss), count == patience
        rates.append(max(min_lr, rates[-1] * factor) if cut else rates[-1])
        count = -cooldown if cut else count
    return tuple(rates)


def update_average__summed_series(average, w, t, decay):
    before = sum(decay**k for k in range(t - 1))
    return (w + decay * before * average) / (1 + decay * before)


def update_average__adam_undone(average, w, t, decay):
    if decay == 1:
        return ((t - 1) * average + w) / t
    raw = decay * average * (1 - decay ** (t - 1)) + (1 - decay) * w
    return raw / (1 - decay**t)


def update_average__numpy_average(average, w, t, decay):
    older = np.sum(decay ** np.arange(1, t))
    return np.average([average, w], axis=0, weights=[older, 1]).tolist()


def slide_signals__interp(X, shifts):
    n = X.shape[1]
    return [
        np.interp(np.arange(n) - s, range(n), x, period=n) for x, s in zip(X, shifts, strict=True)
    ]


def slide_signals__two_rolls(X, shifts):
    out = np.empty_like(X)
    for i, shift in enumerate(shifts):
        whole, part = divmod(shift, 1)
        out[i] = (1 - part) * np.roll(X[i], int(whole)) + part * np.roll(X[i], int(whole) + 1)
    return out


def slide_signals__tent_weights(X, shifts):
    n = X.shape[1]
    apart = (np.arange(n)[:, None] - np.arange(n) - shifts[:, None, None]) % n
    return np.einsum("mij,mj->mi", np.maximum(1 - np.minimum(apart, n - apart), 0), X)
