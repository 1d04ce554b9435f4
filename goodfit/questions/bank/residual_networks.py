"""Questions on degradation, and on the gradients and variances of residual blocks."""

from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.layers import Array, BatchNorm, Dense, ReLU
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import (
    crossed,
    fixed,
    number,
    numeric,
    one_of,
    pick,
    some,
    table,
    terms,
)

LECTURE = "17_residual_networks"


@asks_about(LECTURE, "A deeper network can train worse")
def task_that_needs_skips(rng: np.random.Generator) -> Question:
    # What depth does to the training and the dev error, and what that means.
    effects = [
        ((1, 1), "That is degradation: a failure of optimization, which skip connections mend."),
        ((-1, 1), "That is overfitting, which calls for a regularizer or more data."),
        ((-1, -1), "Depth helps here, so there is nothing to mend."),
        ((0, 0), "Depth neither helps nor harms here, however high the errors are."),
    ]
    asked, order = int(rng.integers(2)), rng.permutation(4).tolist()
    rows, options = [], []
    starts = some(rng, range(16, 40), 4)
    for place, (kind, train) in enumerate(zip(order, starts, strict=True), start=1):
        (on_train, on_dev), meaning = effects[kind]
        dev = train + int(rng.integers(3, 12))
        change = int(rng.integers(8, 15))
        deep = train + on_train * change, dev + on_dev * (change - int(rng.integers(3)))
        rows.append([place, *(f"{error}%" for error in (train, dev, *deep))])
        why = (
            f"With depth, the training error goes from {train}% to {deep[0]}%, and the dev error "
            f"from {dev}% to {deep[1]}%. {meaning}"
        )
        options.append(Option(f"Task {place}", why))
    few, many = pick(rng, [2, 3, 4]), pick(rng, [24, 32, 48])
    header = [f"{depth} blocks, {name}" for depth in (few, many) for name in ("train", "dev")]
    remedy = ["skip connections", "dropout or a penalty"][asked]
    prompt = (
        f"On each of four tasks, a plain network with batch norm is deepened from {few} blocks to "
        f"{many}. The table gives the errors, with every learning rate tuned.\n\n"
        f"{table(['Task', *header], rows)}\n\n"
        f"On which task has depth done a harm that calls for {remedy}?"
    )
    return one_of(prompt, options, order.index(asked))


@asks_about(LECTURE, "The gradient of the identity path")
def gradient_through_blocks(rng: np.random.Generator) -> Question | None:
    slopes = np.array(some(rng, [-0.8, -0.6, -0.5, -0.2, 0.2, 0.4, 0.5, 1.5, 2]))
    dy, plain = pick(rng, [2, 4, 5, 10]), int(rng.integers(3))
    skips = np.arange(3) != plain
    factors = skips + slopes
    rows = [[i + 1, "$x + F(x)$" if skips[i] else "$F(x)$", number(slopes[i])] for i in range(3)]
    prompt = (
        "One number passes through three blocks in turn. The table gives what each block puts out, "
        "and the slope of its $F$ at the value that it received.\n\n"
        f"{table(['Block', 'Output', 'Slope of $F$'], rows)}\n\n"
        f"The last block's output has the gradient {dy}. What is the gradient of the first "
        "block's input?"
    )
    why = (
        f"A residual block multiplies the gradient by 1 plus its branch's slope, since the skip "
        f"and the branch add. Block {plain + 1} has no skip, so it gives its slope alone. The "
        f"product is {terms([dy, *factors], '×')} = {dy * factors.prod():.2f}."
    )
    wrong = [
        (slopes.prod(), "This follows only the branches, but each skip adds 1 to its slope."),
        ((1 + slopes).prod(), f"This gives block {plain + 1} a skip, which it does not have."),
        (1 + slopes.prod(), "This has one skip around the whole stack, and none inside it."),
        (slopes[plain], "This follows only the skips, but the branches carry gradient too."),
        (factors.prod() / slopes[plain], f"This leaves out block {plain + 1}, which has no skip."),
        (
            slopes[plain] * (1 - slopes[skips]).prod(),
            "This subtracts each branch's slope from 1, but the skip and the branch add.",
        ),
        (factors.sum(), "This adds the blocks' slopes, but along a chain they multiply."),
        (
            slopes[plain] * (1 + slopes[skips].prod()),
            "This takes both skips or neither. A path may also take one skip and one branch.",
        ),
    ]
    mistakes = [(dy * factor, text) for factor, text in wrong]
    return numeric(rng, prompt, (dy * factors.prod(), why), mistakes, fixed(2))


@asks_about(LECTURE, "The variance grows with every block")
def design_from_its_variance(rng: np.random.Generator) -> Question | None:
    blocks = int(rng.integers(6, 11))
    designs = [(norm, c) for norm in (False, True) for c in some(rng, [0.5, 1, 1.5, 2], 2)]
    designs = some(rng, designs, 4)
    ends = np.array([1 + blocks * c**2 if norm else (1 + c**2) ** blocks for norm, c in designs])
    if np.diff(np.log(np.sort(ends))).min() < np.log(2.2):
        return None
    for _ in range(6):  # to give up sooner would favour the steadier designs as answers
        variances = _variances(rng, blocks, *designs[0])
        if abs(np.log(variances[-1] / ends[0])) < np.log(1.25):
            break
    else:
        return None

    fig, ax = plots.figure(size=(5.5, 2.8))
    ax.plot(variances, "o-", color=plots.INK, lw=1)
    for block in (0, blocks // 2, blocks):
        label = _rounded(variances[block])
        ax.annotate(
            label, (block, variances[block]), (-3, 7), textcoords="offset points", ha="center"
        )
    ax.set(xlabel="blocks passed", ylabel="variance", xticks=range(blocks + 1))
    ax.set(ylim=(0, 1.15 * max(variances.max(), 2)))
    ax.margins(x=0.08)
    prompt = (
        f"An untrained network has {blocks} residual blocks, $x \\to x + F(x)$. Each branch $F$ is "
        "a ReLU and then a dense layer, perhaps with a batch norm in front of them. The dense "
        "layer starts with He's weights times a number $c$. The figure shows the measured variance "
        "of $x$ along the network. Which design is this?"
    )
    options = []
    for (norm, c), end in zip(designs, ends, strict=True):
        growth = (
            f"The branch standardizes its input, so each block adds $c^2$ = {number(c**2)}"
            if norm
            else f"Each block multiplies the variance by $1 + c^2$ = {number(1 + c**2)}"
        )
        why = (
            f"{growth}. After {blocks} blocks that gives about {_rounded(end)}, and the figure "
            f"ends at {_rounded(variances[-1])}."
        )
        options.append(Option(f"{'With' if norm else 'Without'} batch norm, c = {c:.1f}", why))
    alt = f"The variance after each block: {'; '.join(map(_rounded, variances))}."
    return replace(one_of(prompt, options, 0), figure=fig, alt=alt)


def _variances(rng: np.random.Generator, blocks: int, norm: bool, c: float) -> Array:
    """Return the variance of a batch before and after each untrained block."""
    width = 200
    X = rng.standard_normal((100, width))
    variances = [X.var()]
    for _ in range(blocks):
        branch = BatchNorm(width).forward(X, training=True) if norm else X
        X = X + c * Dense.random(width, width, rng).forward(ReLU().forward(branch))
        variances.append(X.var())
    return np.array(variances)


def _rounded(variance: float) -> str:
    return f"{variance:.1f}" if variance < 10 else f"{float(number(variance, 2)):,.0f}"


@asks_about(LECTURE, "Two traps")
def matrices_that_get_a_gradient(rng: np.random.Generator) -> Question | None:
    zero, asked = rng.random((3, 2)) < 0.5, sorted(some(rng, range(3), 2))
    if not zero[asked].any(axis=1).all():
        return None
    starts = [f"$W_{i + 1}$ is {'zero' if z else 'random'}" for i, z in enumerate(zero.ravel())]
    rows = [[block + 1, *starts[2 * block : 2 * block + 2]] for block in range(3)]
    prompt = (
        "Three residual blocks follow one another, between two dense layers with random weights. "
        "Each block's branch is a dense layer, a tanh, and another dense layer. All biases start "
        "at zero, and the table says how the branches' weights start.\n\n"
        f"{table(['Block', 'First dense layer', 'Last dense layer'], rows)}\n\n"
        f"Which gradients of blocks {asked[0] + 1} and {asked[1] + 1} are zero at the first step?"
    )
    return crossed(prompt, "{}; {}", *(_on_a_branch(rng, b, *zero[b].tolist()) for b in asked))


def _on_a_branch(
    rng: np.random.Generator, block: int, first_is_zero: bool, last_is_zero: bool
) -> list[Option]:
    """Return a right and a wrong claim about which of a branch's two gradients are zero."""
    first, last = f"W_{2 * block + 1}", f"W_{2 * block + 2}"
    beliefs = {
        (first_is_zero, last_is_zero): "A layer's gradient does not contain its own weights.",
        (False, False): "A skip brings a gradient to every block, but not to each layer inside it.",
        (True, True): "Zero weights do not stop every layer near them, as the skips go round them.",
    }
    truth = last_is_zero, first_is_zero
    beliefs.pop(truth, None)
    claim, belief = pick(rng, list(beliefs.items()))

    def text(are_zero: tuple[bool, bool]) -> str:
        signs = ["=" if is_zero else "≠" for is_zero in are_zero]
        return f"$d{first}$ {signs[0]} 0, $d{last}$ {signs[1]} 0"

    why = (
        f"In block {block + 1}, ${first}$ is sent {'no' if last_is_zero else 'a'} gradient "
        f"through ${last}$, and the input of ${last}$ is {'all' if first_is_zero else 'not'} "
        f"zero. A layer needs both a gradient and an input, so {text(truth)}."
    )
    return [
        Option(text(truth), why),
        Option(text(claim), f"{belief} Look again at block {block + 1}."),
    ]
