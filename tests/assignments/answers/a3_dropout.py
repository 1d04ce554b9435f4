"""Right answers to a3_dropout. They may use what the notebook's first cell defines."""

import numpy as np


def dropout_forward__binomial(A, keep_prob, rng, training=True):
    mask = rng.binomial(1, keep_prob if training else 1, A.shape)
    return [A * mask / keep_prob if training else A, mask]


def dropout_forward__from_above(A, keep_prob, rng, training=True):
    if not training or keep_prob == 1:
        return A, np.ones_like(A)
    mask = (rng.random(A.shape[::-1], dtype=np.float32) > 1 - keep_prob).T.astype(np.float32)
    print("kept", mask.mean())
    return A / keep_prob * mask, mask


def dropout_forward__rows(A, keep_prob, rng, training=True):
    out, mask = [], []
    for row in A:
        p = keep_prob if training else 1.0
        kept = rng.choice([False, True], len(row), p=[1 - p, p])
        out.append(np.where(kept, row / p, 0))
        mask.append(kept)
    return np.array(out), np.array(mask)


def dropout_forward__indexing(A, keep_prob, rng, training=True):
    out, mask = A.copy(), np.ones(A.shape, dtype=np.uint8)
    if training:
        dropped = rng.spawn(1)[0].random(A.size).reshape(A.shape) >= keep_prob
        out[dropped], mask[dropped] = 0, 0
        out /= keep_prob + 1e-12
    return out, mask


def dropout_backward__where(dout, mask, keep_prob):
    return np.where(mask, dout * (1 / keep_prob), 0)


def dropout_backward__indexing(dout, mask, keep_prob):
    dA = dout / keep_prob
    dA[~mask] = 0
    return dA


def dropout_backward__loops(dout, mask, keep_prob):
    m, n = dout.shape
    return [[dout[i, j] / keep_prob if mask[i, j] else 0 for j in range(n)] for i in range(m)]


def network_forward__masks_first(X, weights, biases, keep_probs, rng, training=True):
    rates = keep_probs if training else [1] * len(keep_probs)
    masks = {
        k: rng.binomial(1, rates[k], (len(X), len(biases[k]))) for k in range(len(rates))[::-1]
    }
    Z = X @ weights[0].T + biases[0]
    for k, p in enumerate(rates):
        Z = (Z.clip(0) * masks[k] / p) @ weights[k + 1].T + biases[k + 1]
    return Z, tuple(masks[k] for k in range(len(rates)))


def network_forward__columns_and_mask_before_relu(
    X, weights, biases, keep_probs, rng, training=True
):
    A, masks = X.T, []
    for k, (W, b) in enumerate(zip(weights, biases, strict=True)):
        Z = W @ A + b[:, None]
        if k == len(keep_probs):
            break
        D = 1.0 * (rng.random(Z.shape) <= keep_probs[k]) if training else np.ones_like(Z)
        A = np.maximum(0, Z * D / keep_probs[k] if training else Z)
        masks.append(D.T)
    return [Z.T, masks]


def network_forward__recursive(X, weights, biases, keep_probs, rng, training=True):
    def onward(A, k):
        Z = np.einsum("mi,oi->mo", A, weights[k]) + biases[k]
        if k == len(keep_probs):
            return Z, []
        p = keep_probs[k] if training else 1
        mask = rng.random(Z.shape) >= 1 - p
        last, later = onward(np.where(mask & (Z > 0), Z / p, 0), k + 1)
        return last, [mask, *later]

    return onward(X, 0)


def network_backward__dictionary_cache(X, y, weights, biases, keep_probs, masks):
    L, cache = len(weights), {"A0": X}
    for k in range(1, L + 1):
        cache[f"Z{k}"] = cache[f"A{k - 1}"] @ weights[k - 1].T + biases[k - 1]
        if k < L:
            cache[f"A{k}"] = np.maximum(0, cache[f"Z{k}"]) * masks[k - 1] / keep_probs[k - 1]
    dWs, dbs, dZ = [None] * L, [None] * L, output_gradient(cache[f"Z{L}"], y)
    for k in range(L, 0, -1):
        dWs[k - 1], dbs[k - 1] = dZ.T @ cache[f"A{k - 1}"], np.sum(dZ, axis=0)
        if k > 1:
            dZ = dZ @ weights[k - 1] * masks[k - 2] / keep_probs[k - 2]
            dZ[cache[f"Z{k - 1}"] <= 0] = 0
    return dWs, dbs


def network_backward__recursive(X, y, weights, biases, keep_probs, masks):
    def through(A, k):
        Z = A @ weights[k].T + biases[k]
        if k == len(masks):
            dZ, dWs, dbs = output_gradient(Z, y), (), ()
        else:
            gate = (Z > 0) * masks[k] / keep_probs[k]
            dA, dWs, dbs = through(Z * gate, k + 1)
            dZ = dA * gate
        return dZ @ weights[k], (dZ.T @ A, *dWs), (dZ.sum(0), *dbs)

    return through(X, 0)[1:]


def network_backward__an_example_at_a_time(X, y, weights, biases, keep_probs, masks):
    dWs, dbs = [np.zeros_like(W) for W in weights], [np.zeros_like(b) for b in biases]
    for i, x in enumerate(X):
        a = [x]
        for k, p in enumerate(keep_probs):
            a.append((weights[k] @ a[k] + biases[k]).clip(0) * masks[k][i] / p)
        delta = np.exp(weights[-1] @ a[-1] + biases[-1])
        delta /= delta.sum()
        delta[y[i]] -= 1
        for k in reversed(range(len(weights))):
            dWs[k] += np.outer(delta, a[k]) / len(X)
            dbs[k] += delta / len(X)
            if k:
                delta = weights[k].T @ delta * np.sign(a[k]) / keep_probs[k - 1]
    return [dWs, dbs]


def uncertainty__log_probabilities(logits):
    logs = logits - np.logaddexp.reduce(logits, axis=2, keepdims=True)
    log_mean = np.logaddexp.reduce(logs, axis=0) - np.log(len(logits))
    divergence = (np.exp(logs) * (logs - log_mean)).sum(2).mean(0)
    return np.exp(log_mean), -(np.exp(log_mean) * log_mean).sum(1), divergence


def uncertainty__example_by_example(logits):
    def entropy(row):
        return -sum(q * np.log(q) for q in row if q)

    rows = []
    for i in range(logits.shape[1]):
        each = softmax(logits[:, i])
        mean = sum(each) / len(each)
        rows.append((mean, entropy(mean), entropy(mean) - np.mean([entropy(q) for q in each])))
    return [list(column) for column in zip(*rows, strict=True)]


def uncertainty__floor_and_nansum(logits):
    each = softmax(logits.reshape(-1, logits.shape[2])).reshape(logits.shape)
    mean = each.mean(0)
    total = -(mean * np.log(mean.clip(1e-12))).sum(1)
    return mean, total, total + np.nansum(each * np.log(each), axis=(0, 2)) / len(each)


def dropconnect_backward__an_example_at_a_time(dZ, A, W, masks, keep_prob):
    dA = [dz @ (mask * W / keep_prob) for dz, mask in zip(dZ, masks, strict=True)]
    dW = sum(np.outer(dz, a) * mask for dz, a, mask in zip(dZ, A, masks, strict=True))
    return dA, dW / keep_prob, sum(dZ)


def dropconnect_backward__broadcasting(dZ, A, W, masks, keep_prob):
    dA = (dZ[:, None, :] @ np.where(masks, W, 0))[:, 0]
    dW = (dZ[:, :, None] * A[:, None, :] * masks).sum(0)
    return [dA / keep_prob, dW / keep_prob, np.ones(len(dZ)) @ dZ]


def dropconnect_backward__kept_connections(dZ, A, W, masks, keep_prob):
    dA, dW = np.zeros_like(A), np.zeros_like(W)
    for i, k, j in np.argwhere(masks):
        dA[i, j] += dZ[i, k] * W[k, j] / keep_prob
        dW[k, j] += dZ[i, k] * A[i, j] / keep_prob
    return dA, dW, dZ.sum(0).tolist()


def gaussian_backward__step_by_step(dZ, A, W, noise, keep_prob):
    c = 1 / keep_prob - 1
    V = c * (A * A) @ (W * W).T
    dV = np.divide(dZ * noise, 2 * np.sqrt(V), out=np.zeros_like(V), where=V != 0)
    return dZ @ W + c * dV @ (W * W) * 2 * A, dZ.T @ A + c * dV.T @ (A * A) * 2 * W, dZ.sum(0)


def gaussian_backward__an_output_at_a_time(dZ, A, W, noise, keep_prob):
    dA, dW = np.zeros(A.shape), np.zeros(W.shape)
    for (i, k), dz in np.ndenumerate(dZ):
        terms = A[i] * W[k]
        direction = terms / np.linalg.norm(terms) if terms.any() else 0
        dterms = dz * (1 + noise[i, k] * np.sqrt((1 - keep_prob) / keep_prob) * direction)
        dA[i] += dterms * W[k]
        dW[k] += dterms * A[i]
    return [dA, dW, sum(dZ)]


def gaussian_backward__mends_nan(dZ, A, W, noise, keep_prob):
    terms = A[:, None] * W
    slope = np.nan_to_num(terms / np.linalg.norm(terms, axis=2, keepdims=True))
    dterms = dZ[..., None] * (1 + (1 / keep_prob - 1) ** 0.5 * noise[..., None] * slope)
    return (dterms * W).sum(1), (dterms * A[:, None]).sum(0), dZ.sum(0)
