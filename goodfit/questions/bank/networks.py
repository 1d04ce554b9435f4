"""Questions on the loss, gradient descent, backpropagation and batches."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.questions.question import Question, asks_about
from goodfit.questions.writing import fixed, number, numeric, pick, some, table, terms

LECTURE = "00_networks"


@asks_about(LECTURE, "Cross-entropy")
def loss_of_a_batch(rng: np.random.Generator) -> Question | None:
    P = (1 + rng.multinomial(17, rng.dirichlet([1.5] * 3, 2))) / 20
    y = rng.integers(3, size=2)
    p, largest = P[[0, 1], y], P.max(axis=1)
    if np.array_equal(p, largest):
        return None
    loss = -np.log(p).mean()
    rows = [[i + 1, *(f"{each:.2f}" for each in P[i]), y[i]] for i in range(2)]
    prompt = (
        "A network gives these probabilities on a batch of two examples.\n\n"
        f"{table(['Example', 'Class 0', 'Class 1', 'Class 2', 'Right label'], rows)}\n\n"
        "What is the batch's cross-entropy loss $\\mathcal{L}$, with natural logarithms?"
    )
    given = f"{p[0]:.2f} and {p[1]:.2f}"
    costs = f"{-np.log(p[0]):.2f} and {-np.log(p[1]):.2f}"
    why = (
        f"The right labels get the probabilities {given}. Minus their logarithms are {costs}, "
        f"and the loss is the mean of those, {loss:.2f}."
    )
    mistakes = [
        (
            loss / 3,
            f"This divides by all six entries of the table. Each example has one cost, {costs}, "
            "so the mean divides by two.",
        ),
        (
            -np.log(p.mean()),
            f"This averages {given} before taking the logarithm, which lets a good prediction "
            f"hide a bad one. Average the costs instead, which are {costs}.",
        ),
        (
            -np.log2(p).mean(),
            "This takes logarithms to base 2, which measures the loss in bits.",
        ),
        (-np.log10(p).mean(), "This takes logarithms to base 10, with a calculator's log key."),
        (2 * loss, f"This adds up the costs, {costs}. The loss is their mean."),
        (
            -np.log(largest).mean(),
            "This scores the class that the network favours. The loss scores the right label, "
            f"favoured or not, and so uses {given}.",
        ),
        (
            1 - p.mean(),
            "This charges each example $1 - p$. Cross-entropy charges $-\\ln p$, which is "
            f"{costs} here, and has no upper limit.",
        ),
        (
            -np.log(P).sum(axis=1).mean(),
            f"This charges for all three classes. Only the right labels count, which get {given}.",
        ),
        (
            loss - (np.log(1 - P).sum(axis=1) - np.log(1 - p)).mean(),
            "This also charges $-\\ln(1 - p)$ for each wrong class, as if each had a sigmoid of "
            f"its own. With softmax, only the right labels' probabilities count: {given}.",
        ),
    ]
    return numeric(rng, prompt, (loss, why), mistakes, fixed(2), apart=0.05)


@asks_about(LECTURE, "Gradient descent")
def rate_from_a_path(rng: np.random.Generator) -> Question | None:
    c = pick(rng, [0.25, 2, 2.5, 4, 5])
    start, first = pick(rng, [-10, -5, -4, 4, 5, 10]), int(rng.integers(-12, 13))
    factor = first / start
    if not -1.3 < factor < 0.9 or abs(factor) in (0, 1):
        return None
    slope, move = 2 * c * start, start - first
    lr = move / slope
    prompt = (
        f"Plain gradient descent minimizes the loss $\\mathcal{{L}} = {number(c)}\\,w^2$. The "
        "figure shows the weight at the start and after each step. What is the learning rate?"
    )
    facts = f"At $w = {start}$ the slope is {terms([2, c, start], '×')} = {number(slope)}"
    why = (
        f"{facts}. The first step takes $w$ to {first}, so it subtracts {move}. That is the rate "
        f"times the slope, so the rate is {terms([move, slope], '/')} = {number(lr)}."
    )
    mistakes = [
        (abs(move), "This is the length of the first step, which is rate times slope."),
        (2 * lr, "This loses the 2 that comes from differentiating $w^2$."),
        (lr * c, f"This uses the slope of $w^2$, without the factor {number(c)}."),
        (
            move / start,
            "This is the step divided by the weight. A step is the rate times the slope, so "
            "divide by the slope.",
        ),
        (
            abs(first / slope),
            f"This takes the new weight, {first}, for the step. The step is the change in the "
            f"weight, from {start} to {first}.",
        ),
        (
            lr * abs(factor),
            "This uses the second step with the slope at the start. Each step uses the slope "
            "where it begins.",
        ),
        (
            abs(move) / (c * start**2),
            f"This divides the step by the loss, {number(c * start**2)}. A step is the rate times "
            f"the slope of the loss.",
        ),
    ]
    question = numeric(rng, prompt, (lr, why), mistakes, fixed(3))
    if question is None:
        return None
    path = start * factor ** np.arange(5)
    fig, ax = plots.figure(size=(5, 3))
    ax.plot(path, "o-", color=plots.INK, lw=1)
    ax.axhline(0, color=plots.GREY, lw=1)
    for step in (0, 1):
        label = f"w = {path[step]:.0f}".replace("-", "−")
        outwards = (-4, 8 if path[step] > 0 else -16)
        ax.annotate(label, (step, path[step]), outwards, textcoords="offset points")
    ax.set(xlabel="steps done", ylabel="weight w", xticks=range(5))
    ax.margins(y=0.16)
    alt = f"The weight against the step. Its values are {', '.join(map(number, path))}."
    return replace(question, figure=fig, alt=alt)


@asks_about(LECTURE, "Cross an activation")
def gradient_of_a_weight(rng: np.random.Generator) -> Question | None:
    x = np.array(some(rng, [-3, -2, -1, 2, 3, 4]))
    z = rng.permutation([-1, 1, 1]) * rng.integers(1, 5, 3)
    da = rng.choice([-1, 1], 3) * rng.integers(1, 7, 3) / 10
    w, on = pick(rng, [-2, 2, 3]), z > 0
    dz = da * on
    rows = [[i + 1, x[i], z[i], number(da[i])] for i in range(3)]
    prompt = (
        f"A hidden ReLU unit has several inputs. Its weight on the input $x_1$ is $w_1 = {w}$. "
        "For a batch of three examples, the table gives that input, the unit's weighted sum $z$, "
        "and $da$, the slope of the batch's mean loss with respect to the unit's activation.\n\n"
        f"{table(['Example', '$x_1$', '$z$', '$da$'], rows)}\n\n"
        "What is $dw_1$, the slope of that loss with respect to $w_1$?"
    )
    off = f"example {np.argmin(on) + 1}"
    products = " + ".join(terms(pair, "×") for pair in zip(da[on], x[on], strict=True))
    why = (
        f"The unit is off for {off}, where $z$ is negative, so no gradient passes there. For the "
        "others $dz = da$. Multiply each by its input, and add over the examples: "
        f"{products} = {dz @ x:.2f}."
    )
    mistakes = [
        (da @ x, f"This lets {off} through. Its $z$ is negative, so ReLU's slope there is 0."),
        (
            np.maximum(da, 0) @ x,
            "This applies ReLU to the gradient. The gate depends on the sign of $z$, and not of "
            f"$da$, so it stops only {off}.",
        ),
        (
            (dz * z) @ x,
            "This multiplies $da$ by the activation. The chain rule asks for ReLU's slope, which "
            "is 1 wherever the unit is on.",
        ),
        (dz.sum(), "This is the bias's gradient. A weight's has the input as a factor too."),
        (
            dz.sum() * w,
            f"This multiplies by the weight, {w}, as an input's gradient does. A weight's "
            f"gradient multiplies by the input.",
        ),
        (
            dz @ x / 3,
            "This divides by the three examples a second time. The slopes $da$ are those of the "
            "mean loss, so they already hold the 1/3.",
        ),
    ]
    return numeric(rng, prompt, (dz @ x, why), mistakes, fixed(2))


@asks_about(LECTURE, "Steps, batches and epochs")
def epochs_for_equal_steps(rng: np.random.Generator) -> Question | None:
    m_a, m_b = some(rng, [600, 1200, 2400, 3000, 6000, 12_000], 2)
    size_a, size_b = some(rng, [20, 30, 50, 60, 100, 150, 200, 300], 2)
    epochs = pick(rng, [12, 20, 24, 30, 36, 40, 60])
    each_a, each_b = m_a // size_a, m_b // size_b
    steps = epochs * each_a
    if steps % each_b or not 2 <= steps / each_b <= 300:
        return None
    prompt = (
        f"Run A trains on {m_a:,} examples in batches of {size_a}, for {epochs} epochs. Run B "
        f"trains on {m_b:,} examples in batches of {size_b}. For how many epochs must run B train "
        "to update its parameters as many times as run A?"
    )
    facts = f"An epoch has {each_a} steps in run A, and {each_b} in run B."
    why = (
        f"Each batch gives one update. {facts} So A takes {epochs} × {each_a} = {steps:,} steps, "
        f"and B needs {steps:,} / {each_b} = {steps // each_b} epochs."
    )
    mistakes = [
        (
            epochs,
            "This counts one update for each epoch, but there is one for each batch.",
        ),
        (
            epochs * m_a / m_b,
            "This makes the runs see equally many examples, but it is batches that count.",
        ),
        (
            epochs * size_b / size_a,
            "This allows for the batch sizes, but the training sets differ in size too.",
        ),
        (
            epochs * each_b / each_a,
            "This has the ratio upside down: more steps in an epoch mean fewer epochs.",
        ),
        (
            epochs * m_a * size_a / (m_b * size_b),
            "This takes larger batches to give more updates, but they give fewer.",
        ),
        (steps, "This is the number of steps in all, which B must still divide into epochs."),
    ]
    whole = [(value, text) for value, text in mistakes if value % 1 == 0]
    return numeric(rng, prompt, (steps / each_b, why), whole, fixed(0))
