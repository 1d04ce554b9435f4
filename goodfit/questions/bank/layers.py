"""Questions on backward passes, on branches, and on what a layer remembers."""

import numpy as np

from goodfit.questions.question import Question, asks_about
from goodfit.questions.writing import number, numeric, pick, python, some, table, terms

LECTURE = "15_layers"
SMALL = [-4, -3, -2, 2, 3, 4]


@asks_about(LECTURE, "One number through three layers")
def gradient_through_three_layers(rng: np.random.Generator) -> Question | None:
    x, w1, w3 = some(rng, SMALL)
    hidden, error = int(rng.integers(1, 8)), pick(rng, [-5, -4, -3, 3, 4, 5])
    b1, target = hidden - w1 * x, int(rng.integers(-5, 6))
    out = target + error
    b3 = out - w3 * hidden
    if max(abs(b1), abs(b3)) > 12:
        return None
    received = error * w3
    prompt = (
        f"The input $x = {x}$ passes through three layers, each with one unit:\n\n"
        f"1. a dense layer with weight {w1} and bias {b1};\n2. a ReLU;\n"
        f"3. a dense layer with weight {w3} and bias {b3}.\n\n"
        f"The loss is half the square of the difference between the output and the target, "
        f"{target}. What is the gradient of the weight of layer 1?"
    )
    why = (
        f"Going forward, the values are {hidden}, {hidden} and {out}, so the output's gradient is "
        f"{terms([out, target], '−')} = {error}. Layer 3 multiplies it by its weight, and the "
        f"ReLU is on. Layer 1 receives the gradient {terms([error, w3], '×')} = {received}. Its "
        f"weight's gradient is that times its input, {x}: {received * x}."
    )
    mistakes = [
        (
            received * w1,
            f"This multiplies by the weight, {w1}, which gives the input's gradient. The weight's "
            f"gradient multiplies by the input, {x}.",
        ),
        (received, f"This is the bias's gradient. The weight's has the input, {x}, too."),
        (error * x, "This skips layer 3, which multiplies the gradient by its weight."),
        (error * hidden, "This is the gradient of the weight of layer 3, and not of layer 1."),
        (
            received * hidden * x,
            f"This multiplies by the ReLU's output, {hidden}, in place of its slope, 1.",
        ),
        (
            w3 * x,
            f"This is the slope of the output. The loss has a slope of its own, {error}.",
        ),
        (
            -received * x,
            f"This takes the target minus the output. The slope of the loss is {error}.",
        ),
    ]
    return numeric(rng, prompt, (received * x, why), mistakes)


@asks_about(LECTURE, "From layers to autograd")
def gradient_at_a_branch(rng: np.random.Generator) -> Question | None:
    x, a, b = some(rng, [-4, -3, -2, 2, 3, 4, 5])
    c = pick(rng, SMALL)
    u, v = a * x, x + b
    via_u, via_v = v * a, u
    paths = [via_u, via_v, c]
    added = f"{'+' if b > 0 else '-'} {abs(b)}", f"{'+' if c > 0 else '-'} {abs(c)}"
    lines = f"x = {x}", f"u = {a} * x", f"v = x {added[0]}", f"loss = u * v {added[1]} * x"
    prompt = (
        f"An autograd records these lines on its tape, and then walks it in reverse."
        f"{python(*lines)}What is the gradient of `loss` with respect to `x`?"
    )
    why = (
        f"Here `u` is {u} and `v` is {v}, and a product's slope in one factor is the other "
        f"factor. The path through `u` brings back {terms([v, a], '×')} = {via_u}, the path "
        f"through `v` brings {via_v}, and the last term brings {c}. Gradients add across paths, "
        f"which gives {sum(paths)}."
    )
    mistakes = [
        (
            via_u,
            "This overwrites the gradient, so that only the last path to arrive counts.",
        ),
        (via_u + c, "This treats `v` as a constant, but it depends on `x` too."),
        (via_u + via_v, "This misses the use of `x` in the last line."),
        (via_u * via_v + c, "Gradients multiply along a path, but add across paths."),
        (a + c, "This takes a product's slope to be the product of the two slopes."),
        (
            u * a + v + c,
            "This gives each factor its own value as a slope, in place of the other's.",
        ),
        (v + u + c, f"This stops at `u`, whose own slope in `x` is {a}."),
    ]
    return numeric(rng, prompt, (sum(paths), why), mistakes)


@asks_about(LECTURE, "A layer of your own")
def gradient_of_a_shared_slope(rng: np.random.Generator) -> Question | None:
    z = rng.permutation([-1, -1, 1, pick(rng, [-1, 1])]) * rng.integers(1, 6, 4)
    upstream, a = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], 4), pick(rng, [0.1, 0.2, 0.25, 0.5])
    left = z < 0
    gradient = upstream[left] @ z[left]
    rows = [[i + 1, z[i], upstream[i]] for i in range(4)]
    prompt = (
        "A PReLU unit puts out $z$ if $z > 0$, and otherwise $az$. Its learned slope is now "
        f"$a = {a}$. The table gives a batch's inputs, and the upstream gradients of the batch's "
        f"loss.\n\n{table(['Example', '$z$', 'Upstream gradient'], rows)}\n\n"
        "What gradient must `backward` store for $a$?"
    )
    products = " + ".join(terms(pair, "×") for pair in zip(upstream[left], z[left], strict=True))
    why = (
        f"Where $z$ is negative, the output $az$ has the slope $z$ with respect to $a$. Elsewhere "
        f"$a$ has no effect. All examples share $a$, so their gradients add. The sum is "
        f"{products} = {gradient}."
    )
    mistakes = [
        (upstream @ z, "This counts the positive inputs too, where $a$ has no effect."),
        (
            a * upstream[left].sum(),
            "This uses $a$, the slope with respect to the input. With respect to $a$, the slope "
            "of $az$ is $z$.",
        ),
        (a * gradient, "This multiplies by the output $az$, but the slope is only $z$."),
        (upstream[~left] @ z[~left], "This counts the positive inputs, where $a$ has no effect."),
        (z[left].sum(), "This adds the local gradients without the upstream ones."),
        (
            gradient / 4,
            "This takes a mean, but a parameter that is used several times gets the sum. Any "
            "division by the batch size is in the upstream gradients already.",
        ),
        (
            upstream[upstream < 0] @ z[upstream < 0],
            "This picks examples by the gradient's sign, but the sign of $z$ decides.",
        ),
    ]
    return numeric(rng, prompt, (gradient, why), mistakes)


@asks_about(LECTURE, "Three traps")
def gradient_from_the_cache(rng: np.random.Generator) -> Question | None:
    first, second, dZ = rng.integers(1, 7, (3, 2))
    w, factor, in_place = pick(rng, [2, 3, 5]), pick(rng, [2, 3, 10]), rng.random() < 0.65
    name = pick(rng, ["X1", "X2", "X2", "X2"])
    lines = [
        f"layer = Dense([[{w}.0]], [0.0])  # one weight and one bias",
        f"X1 = np.array([[{first[0]}.0], [{first[1]}.0]])",
        f"X2 = np.array([[{second[0]}.0], [{second[1]}.0]])",
        "layer.forward(X1)",
        "layer.forward(X2)",
        f"{name} *= {factor}" if in_place else f"{name} = {name} * {factor}",
        f"layer.backward(np.array([[{dZ[0]}.0], [{dZ[1]}.0]]))",
    ]
    prompt = (
        "A dense layer's `forward` caches its input with `self.A = A`, and its `backward` finds "
        "the weight's gradient from that cache. Examples are rows."
        f"{python(*lines)}What gradient does the layer store for its weight?"
    )
    changed = in_place and name == "X2"
    cache = second * (factor if changed else 1)
    if name == "X1":
        effect = "What happens to `X1` afterwards no longer matters."
    elif in_place:
        effect = f"The cache is that very array, so `X2 *= {factor}` changes it too."
    else:
        effect = f"`X2 = X2 * {factor}` makes a new array, and leaves the cached one as it was."
    why = (
        f"A layer remembers only its latest input, which is `X2`. {effect} The gradient is the "
        f"sum of received × input: {dZ[0]} × {cache[0]} + {dZ[1]} × {cache[1]} = {dZ @ cache}."
    )
    if name == "X1":
        trap = dZ @ first * factor, "This uses the changed `X1`, which is no longer cached."
    else:
        trap = (
            dZ @ second * (1 if changed else factor),
            f"This uses `X2` as it was {'before' if changed else 'after'} its multiplication.",
        )
    mistakes = [
        (dZ @ first, "This uses `X1`, but the second forward pass has replaced it in the cache."),
        (
            dZ @ (first + cache),
            "This adds the gradients of both batches, but there is only one cache.",
        ),
        (dZ @ cache * w, "This uses the layer's output, but it caches its input."),
        (dZ @ cache / 2, "This averages over the batch, but the examples' shares add."),
        (dZ.sum() * w, "This multiplies by the weight, as the input's gradient does."),
        (cache.sum(), "This adds up the inputs, without the gradients that were received."),
        (dZ.sum(), "This is the bias's gradient. A weight's has the input as a factor too."),
    ]
    return numeric(rng, prompt, (dZ @ cache, why), mistakes, lambda v: number(v, 4), trap=trap)
