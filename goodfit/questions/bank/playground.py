"""Questions on finding out why a run fails, and on choosing among remedies."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from goodfit import plots
from goodfit.data import points
from goodfit.network import Network
from goodfit.optimizers import Momentum
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import one_of, pick, some, table
from goodfit.training import History, train

LECTURE = "14_playground"
EPOCHS = 150


class Failure(NamedTuple):
    remedy: str
    look: str
    cause: str


FAILURES = {
    "silent": Failure(
        "He initialization, in place of tiny first weights",
        "both losses lie flat at 0.69",
        "That is ln 2, the loss of guessing, so this run does not train at all",
    ),
    "small": Failure(
        "more hidden units",
        "both losses fall a little, and level off high and close together",
        "This run trains but does not fit, so it underfits",
    ),
    "memorizing": Failure(
        "an L2 penalty",
        "the training loss falls towards zero while the dev loss climbs",
        "This run fits but does not generalize, so it overfits",
    ),
    "jittery": Failure(
        "a decay of the learning rate",
        "both losses keep jumping up and down together",
        "This run's steps are too noisy for the weights to settle",
    ),
}


@asks_about(LECTURE, "From symptom to remedy")
def run_for_a_remedy(rng: np.random.Generator) -> Question | None:
    kinds, answer = some(rng, list(FAILURES), 4), int(rng.integers(4))
    histories = [_plainly_failing(rng, kind) for kind in kinds]
    fig, axes = plots.figure(4, size=(6.5, 2.6), sharey=True)
    for i, (ax, history) in enumerate(zip(axes, histories, strict=True)):
        if history is None:
            return None
        ax.plot(history.epoch, history.train_loss, color=plots.INK, lw=1.2, label="train")
        ax.plot(history.epoch, history.dev_loss, "--", color=plots.DEV, lw=1.8, label="dev")
        ax.set(title=f"Run {i + 1}", xlabel="epoch", xticks=[0, 100], ylim=(0, 1.2))
    axes[0].set_ylabel("loss")
    axes[kinds.index("silent")].legend(loc="upper center")
    failures = [FAILURES[kind] for kind in kinds]
    prompt = (
        "Four networks each learn to tell two equally common classes apart. Each run fails in a "
        f"different way. Which run most plainly calls for {failures[answer].remedy}?"
    )
    options = [
        Option(f"Run {i + 1}", f"In run {i + 1}, {look}. {cause}. It calls for {remedy}.")
        for i, (remedy, look, cause) in enumerate(failures)
    ]
    alt = " ".join(f"In run {i + 1}, {failure.look}." for i, failure in enumerate(failures))
    return replace(one_of(prompt, options, answer), figure=fig, alt=alt)


def _plainly_failing(rng: np.random.Generator, kind: str) -> History | None:
    """Return a run with this failure, if one of a few tries shows it plainly."""
    setups: dict[str, tuple[str, list[int], int, float, dict[str, Any]]] = {
        "silent": ("circles", [8] * 3, 200, 0.2, {"lr": 0.1}),
        "small": ("circles", [2], 400, 0.2, {"lr": 0.2}),
        "memorizing": ("circles", [16, 16], 40, 0.33, {"lr": 0.2}),
        "jittery": (
            "blobs",
            [],
            200,
            0.5,
            {"lr": 5, "batch_size": 40, "optimizer": Momentum(0.99)},
        ),
    }
    shape, hidden, examples, noise, options = setups[kind]
    for _ in range(8):
        data = points(shape, rng, train=examples, dev=300, test=0, noise=noise)
        net = Network.random([2, *hidden, 1], rng, init=0.01 if kind == "silent" else "he")
        history = train(net, data, rng, EPOCHS, check_every=3, show_progress=False, **options)
        if not history.diverged and _is_plain(kind, history):
            return history
    return None


def _is_plain(kind: str, history: History) -> bool:
    on_train, on_dev = np.array(history.train_loss), np.array(history.dev_loss)
    late, gap = slice(len(on_train) // 2, None), on_dev - on_train
    match kind:
        case "silent":
            return bool(abs(np.array([on_train, on_dev]) - 0.69).max() < 0.02)
        case "small":
            return bool(on_train[0] > 0.62 and 0.42 < on_train[-1] < 0.55 and abs(gap[-1]) < 0.04)
        case "memorizing":
            return bool(on_train[-1] < 0.08 and on_dev.min() + 0.35 < on_dev[-1] < 1.2)
    jumps = abs(np.diff(on_train[late])).mean()
    return bool(jumps > 0.06 and np.median(on_train[late]) < 0.5 and gap[late].mean() < 0.1)


@asks_about(LECTURE, "The loss of guessing")
def run_that_learned_nothing(rng: np.random.Generator) -> Question | None:
    classes = some(rng, [2, 3, 4, 5, 10, 20, 26, 50, 100, 200, 1000], 4)
    guessing, answer = np.log(classes), int(rng.integers(4))
    # Other runs stop at losses that would mean guessing on some smaller task.
    losses = [np.log(pick(rng, [1.3, *range(2, min(k // 2, 60) + 1)])) for k in classes]
    losses[answer] = guessing[answer]
    if np.argmax(losses) == answer and rng.random() < 0.6:  # or the highest loss would give it away
        return None
    rows = [[i + 1, f"{classes[i]:,}", f"{losses[i]:.2f}"] for i in range(4)]
    prompt = (
        "Four networks train on four different tasks. In each task the classes are equally common, "
        "and each training loss (cross-entropy, with natural logarithms) has stopped falling.\n\n"
        f"{table(['Run', 'Classes', 'Training loss'], rows)}\n\n"
        "Which run does no better than guessing?"
    )
    options = []
    for i, k in enumerate(classes):
        verdict = (
            "which is just that, so it has learned nothing"
            if i == answer
            else "which is lower, so it has learned something. A loss is high or low only in "
            "relation to the number of classes"
        )
        why = (
            f"Guessing among {k:,} classes costs ln {k:,} = {guessing[i]:.2f}. This run's loss is "
            f"{losses[i]:.2f}, {verdict}."
        )
        options.append(Option(f"Run {i + 1}", why))
    return one_of(prompt, options, answer)


@asks_about(LECTURE, "Do remedies add up?")
def setup_to_keep(rng: np.random.Generator) -> Question:
    best = int(rng.integers(66, 84))
    lower = [best - int(drop) for drop in rng.integers([2, 5, 5], [4, 13, 13])]
    fitted = best + int(rng.integers(7, 13))
    # Each is (train, dev, test), followed by what speaks for or against it.
    setups = [
        (
            (fitted, best, best - 2),
            f"Its dev accuracy, {best}%, is the highest, and the dev set is there to make such "
            "choices. A gap remains, but the aim is the best dev score and not the smallest gap.",
        ),
        (
            (fitted + int(rng.integers(-3, 4)), lower[0], best - 1),
            f"This has the best test accuracy, but only {lower[0]}% on dev, against {best}%. "
            "Choosing by the test set would make it a second dev set, and its score too good.",
        ),
        (
            (int(rng.integers(99, 101)), lower[1], lower[1] - int(rng.integers(2))),
            "This fits the training set best, but that says little about new examples. It "
            f"overfits, and its dev accuracy is {lower[1]}%, against the best of {best}%.",
        ),
        (
            (lower[2] + int(rng.integers(1, 3)), lower[2], lower[2] + int(rng.integers(-1, 2))),
            "This has the smallest gap, but only because its training accuracy has fallen. It "
            f"underfits, and its dev accuracy is {lower[2]}%, against the best of {best}%.",
        ),
    ]
    order = rng.permutation(4).tolist()
    rows = [[place + 1, *(f"{s}%" for s in setups[i][0])] for place, i in enumerate(order)]
    prompt = (
        "A colleague has tried four combinations of remedies, each at its own best learning rate, "
        "and hands you these mean accuracies. You must keep one set-up, and report an honest "
        f"estimate of how it does on new data.\n\n{table(['Set-up', 'Train', 'Dev', 'Test'], rows)}"
        "\n\nWhich do you keep?"
    )
    options = [Option(f"Set-up {place + 1}", setups[i][1]) for place, i in enumerate(order)]
    return one_of(prompt, options, order.index(0))
