"""Questions on PyTorch's three silent bugs, and on convolution. None of them needs PyTorch."""

import numpy as np

from goodfit.questions.question import Question, asks_about
from goodfit.questions.writing import fixed, number, numeric, pick, python, some

LECTURE = "22_pytorch"


@asks_about(LECTURE, "Tensors and autograd")
def weight_after_a_loop(rng: np.random.Generator) -> Question | None:
    start, target = some(rng, range(1, 13), 2)
    lr, place = pick(rng, [0.1, 0.2, 0.25, 0.3, 0.4]), pick(rng, [0, 0, 0, 1, 2, 3])
    lines = [
        f"w = torch.tensor({start}.0, requires_grad=True)",
        f"optimizer = torch.optim.SGD([w], lr={lr})",
        "for step in range(2):",
        f"    loss = (w - {target}) ** 2",
        "    loss.backward()",
        "    optimizer.step()",
    ]
    lines.insert([2, 3, 4, 6][place], "    " * (place > 0) + "optimizer.zero_grad()")
    prompt = f"This PyTorch code takes two steps.{python(*lines)}What is `w` at the end?"
    g1 = 2 * (start - target)
    middle = start - lr * g1
    g2 = 2 * (middle - target)
    cleared, piled = middle - lr * g2, middle - lr * (g1 + g2)
    steps = (
        f"The first gradient is {g1}, which takes `w` to {number(middle)}. The new gradient there "
        f"is {number(g2)}."
    )
    if place:
        rule = "The gradient is cleared between one step and the next `backward`, as it should be."
        end, used, other = (
            cleared,
            g2,
            (piled, "This lets the gradients pile up, but the loop clears them."),
        )
    else:
        rule = "Nothing in the loop clears the gradient, so `backward` adds the new one to the old."
        end, used, other = (
            piled,
            g1 + g2,
            (cleared, "This is what a loop with `zero_grad` inside gives."),
        )
    why = f"{steps} {rule} So the second step uses {number(used)}, and ends at {end:.2f}."
    mistakes = [
        (middle, "This stops after one step, but the second moves `w` too."),
        (start - 2 * lr * g1, "This uses the first gradient for both steps, but `w` has moved."),
        (start, "`zero_grad` clears the gradient, and neither resets nor stops `w`."),
        (
            middle - 2 * lr * g1,
            "This piles up two copies of the first gradient, but `w` has moved.",
        ),
        (middle - lr * (g1 + g2) / 2, "This averages the two gradients, which PyTorch never does."),
    ]
    return numeric(rng, prompt, (end, why), mistakes, fixed(2), trap=other)


@asks_about(LECTURE, "Three silent bugs")
def output_of_dropout(rng: np.random.Generator) -> Question | None:
    p, x = pick(rng, [0.1, 0.2, 0.25, 0.4, 0.6, 0.75, 0.8]), pick(rng, [12, 18, 24, 30, 36, 48])
    calls = pick(rng, [[], [], ["eval"], ["train", "eval"], ["eval", "train"], ["train"]])
    training, recorded = calls[-1:] != ["eval"], rng.random() < 0.3
    lines = [
        f"model = nn.Sequential(nn.ReLU(), nn.Dropout({p}))",
        f"X = torch.full((1000, 1), {x}.0)",
        *(f"model.{call}()" for call in calls),
        *(["out = model(X)"] if recorded else ["with torch.no_grad():", "    out = model(X)"]),
    ]
    prompt = (
        f"This PyTorch code sends 1,000 copies of one number through a model.{python(*lines)}"
        "What is the largest number in `out`?"
    )
    mode = "training" if training else "evaluation"
    cause = f"`{calls[-1]}()` leaves the model in" if calls else "A new model starts in"
    facts = f"{cause} {mode} mode"
    facts += "." if recorded else ", and `no_grad` does not change the mode."
    dropping = (
        f"Dropout zeroes a share {p} of the numbers, and divides the others by {number(1 - p)}"
    )
    other: tuple[float, str]
    if training:
        largest, why = x / (1 - p), f"{facts} {dropping}, which gives {x / (1 - p):.1f}."
        other = x, "This would be right in evaluation mode, where dropout does nothing."
    else:
        largest, why = x, f"{facts} Dropout then passes every number on unchanged, as {x}."
        other = x / (1 - p), "This would be right in training mode, where dropout scales up."
    mistakes = [
        (x / p, f"This divides by {p}, but PyTorch takes the chance of dropping."),
        (x * (1 - p), "Dropout scales up in training, and never scales down."),
        (x * p, f"This keeps a share {p} of each number, but dropout never scales down."),
        (x / (1 - p) ** 2, f"This divides by {number(1 - p)} twice, which dropout never does."),
        (x * (1 + p), f"Adding the share {p} would not make up for the dropped numbers."),
    ]
    return numeric(rng, prompt, (largest, why), mistakes, fixed(1), trap=other)


@asks_about(LECTURE, "The signature of a double softmax")
def floor_of_the_loss(rng: np.random.Generator) -> Question | None:
    K, width = int(rng.integers(3, 41)), pick(rng, [32, 64, 128])
    best = np.e / (np.e + K - 1)
    lines = [
        f"hidden = [nn.Linear(40, {width}), nn.ReLU()]",
        f"model = nn.Sequential(*hidden, nn.Linear({width}, {K}), nn.Softmax(dim=1))",
        "loss = nn.functional.cross_entropy(model(X), y)",
    ]
    prompt = (
        f"A PyTorch script computes its training loss like this.{python(*lines)}"
        "The model learns to give every example's right class a probability of almost 1. Near "
        "what value does `loss` level out?"
    )
    mistakes = [
        (0, "This would be right if the model ended in logits."),
        (best, "This is a probability, and the loss is minus its logarithm."),
        (np.log(1 + 1 / np.e), f"This is the floor for two classes, but there are {K}."),
        (np.log(1 + 9 / np.e), f"This is the floor for ten classes, but there are {K}."),
        (1 / best, "This is one over the probability, and the loss is its logarithm."),
        (np.log(K), "This is the loss of guessing, but the right class is still ahead."),
        (np.log(np.e + K - 1), "This is the cost of a wrong class, whose logit is 0."),
    ]
    why = (
        f"`cross_entropy` applies a softmax of its own, and here takes a 1 and {K - 1} zeros for "
        f"logits. The right class then gets e / (e + {K - 1}) = {best:.3f}. So the loss cannot "
        f"fall below −ln {best:.3f} = {-np.log(best):.2f}."
    )
    return numeric(rng, prompt, (-np.log(best), why), mistakes, fixed(2))


@asks_about(LECTURE, "A dense layer with rules")
def parameters_of_a_convolution(rng: np.random.Generator) -> Question | None:
    c_in, c_out, k = pick(rng, [2, 3, 4, 6]), pick(rng, [5, 8, 10, 16]), pick(rng, [3, 5, 7])
    length = pick(rng, [20, 30, 40])
    places = length - k + 1
    lines = [
        f"layer = nn.Conv1d({c_in}, {c_out}, kernel_size={k})",
        f"out = layer(torch.randn(100, {c_in}, {length}))",
    ]
    prompt = (
        f"A convolutional layer takes signals with {c_in} channels and length {length}, and puts "
        f"out {c_out} channels.{python(*lines)}How many parameters has the layer, biases included?"
    )
    weights = c_in * k
    count = c_out * (weights + 1)
    why = (
        f"Each of the {c_out} kernels has {k} weights for each of {c_in} input channels, and one "
        f"bias. All positions share them, so there are {c_out} × ({weights} + 1) = {count}."
    )
    mistakes = [
        (
            c_out * (k + 1),
            f"This lets a kernel see only one input channel, but it sees all {c_in}.",
        ),
        (c_out * (c_in + 1), f"This lets a kernel see only one position, but it spans {k}."),
        (c_out * weights + c_in, "This gives a bias to each input channel, not to each kernel."),
        (c_out * weights, "This leaves out the biases, of which each kernel has one."),
        (count * places, f"This gives each of the {places} positions a kernel of its own."),
        (c_out * (weights + places), f"The {places} positions share the bias as well."),
        (c_out * c_in * (k + 1), "This gives a kernel a bias for each input channel."),
        (c_out * (c_in * length + 1), "This makes each kernel as long as the signal."),
    ]
    return numeric(rng, prompt, (count, why), mistakes, fixed(0))
