"""Questions on the cheap checks, on naming a run's fault, and on studying errors."""

from collections import deque
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from goodfit import plots
from goodfit.data import CLOTHES
from goodfit.diagnostics.faults import FAULTS, faulty_run
from goodfit.diagnostics.measurements import Run, measured_training
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import fixed, number, numeric, one_of, pick, some, table

LECTURE = "21_recipe"

DIAGNOSES = {
    "inputs not scaled": "None of the inputs are scaled.",
    "weights too small": "The starting weights are too small.",
    "weights too large": "The starting weights are too large.",
    "rate too low": "The learning rate is too low.",
    "rate too high": "The learning rate is too high.",
    "labels shuffled": "The training labels are shuffled.",
    "dev set not scaled": "Only the dev set is not scaled.",
    "too few examples": "There are too few examples.",
}


@asks_about(LECTURE, "Step 4: overfit one batch")
def script_with_the_fault(rng: np.random.Generator) -> Question:
    classes, kinds = some(rng, [3, 5, 10, 20, 50, 100, 200], 4), some(rng, range(4), 4)
    suspects = [
        "inputs that were never scaled",
        "a wrong backward pass",
        "labels that were parted from their examples",
        "first weights that were not new after all",
    ]
    rows, options = [], []
    for place, (K, kind) in enumerate(zip(classes, kinds, strict=True), start=1):
        even = np.log(K)
        first = even * rng.uniform(*{0: (20, 60), 3: (0.15, 0.4)}.get(kind, (1.02, 1.2)))
        stalled = even * rng.uniform(0.3, 0.6)
        last = stalled if kind == 1 else rng.uniform(0.001, 0.008)
        dev = 1 / K * rng.uniform(0.9, 1.1) if kind == 2 else 1 / K + rng.uniform(0.1, 0.45)
        rows.append([place, K, f"{first:.2f}", f"{last:.3f}", f"{dev:.1%}"])
        sign = [
            f"Its first loss is far above ln {K} = {even:.2f}, so its first logits are huge",
            f"Its first loss is near ln {K} = {even:.2f}, but it cannot memorize 20 examples",
            f"It passes both checks, as a network memorizes nonsense too, but its dev accuracy is "
            f"at chance, 1 in {K}",
            f"Its first loss is far below ln {K} = {even:.2f}, and a new network cannot know the "
            "answers",
        ][kind]
        options.append(Option(f"Script {place}", f"{sign}. That points to {suspects[kind]}."))
    header = ["Script", "Classes", "First loss", "Loss on 20 examples", "Dev accuracy"]
    answer = int(rng.integers(4))
    prompt = (
        "Four scripts each have one fault. Each task's classes are equally common. The table gives "
        "the loss before any training, the lowest loss that any rate reaches on one batch of 20 "
        f"examples, and the dev accuracy after a full run.\n\n{table(header, rows)}\n\n"
        f"In which script do you suspect {suspects[kinds[answer]]}?"
    )
    return one_of(prompt, options, answer)


@asks_about(LECTURE, "Name the fault")
def fault_from_a_run(rng: np.random.Generator) -> Question | None:
    faults = some(rng, list(DIAGNOSES), 4)
    case = faulty_run(rng, faults[0])
    epochs, options = 10, {k: v for k, v in case.options.items() if k != "epochs"}
    run = deque(measured_training(case.net, case.data, rng, epochs, **options), maxlen=1).pop()
    if not _is_plain(case.fault, run):
        return None
    history, sizes = run.history, run.before.activations
    facts = (
        f"Before training, the activations have a size of {number(sizes[0], 2)} in layer 1 and "
        f"{number(sizes[-2], 2)} in layer {len(sizes) - 1}. The update ratio in the first epoch is "
        f"about {number(np.median(run.updates[0]), 2)}. At the end, the accuracy is "
        f"{history.train_accuracy[-1]:.0%} on train and {history.dev_accuracy[-1]:.0%} on dev, and "
        f"the dev loss is {number(history.dev_loss[-1], 2)}."
    )
    prompt = (
        "A ReLU network with six layers trains on pictures of ten equally common classes. The "
        "lower panels show each layer's activations before any training, and its update ratio in "
        "the first epoch. Healthy values lie in the shaded bands. What is the run's one fault?"
    )
    sign = FAULTS[case.fault]
    choices = [Option(DIAGNOSES[case.fault], f"{sign} {facts}")]
    for fault in faults[1:]:
        lacked = FAULTS[fault][0].lower() + FAULTS[fault][1:]
        why = f"This run lacks the sign of that fault, which is that {lacked}"
        choices.append(Option(DIAGNOSES[fault], why))
    return replace(one_of(prompt, choices, 0), figure=_panels(run), alt=f"Four panels. {facts}")


def _is_plain(fault: str, run: Run) -> bool:
    history, sizes, update = run.history, run.before.activations, np.median(run.updates[0])
    if history.diverged:
        return False
    on_train, on_dev = history.train_accuracy[-1], history.dev_accuracy[-1]
    growth = sizes[-2] / sizes[0]
    healthy_start = 0.2 < sizes[0] < 2 and 0.3 < growth < 3
    signs = {
        "inputs not scaled": sizes[0] > 20 and 0.3 < growth < 3,
        "weights too small": growth < 0.01,
        "weights too large": sizes[0] < 5 and growth > 50,
        "rate too low": healthy_start and update < 2e-5 and on_train < 0.25,
        "rate too high": healthy_start and update > 0.05 and on_train < 0.25,
        "labels shuffled": healthy_start and on_dev < 0.15 and on_train > on_dev + 0.08,
        "dev set not scaled": healthy_start and history.dev_loss[0] > 20 and on_train > 0.6,
        "too few examples": healthy_start and on_train > 0.97 and 0.4 < on_dev < 0.75,
    }
    return bool(signs[fault])


def _panels(run: Run) -> Figure:
    fig, ((loss, accuracy), (activations, updates)) = plots.figure(2, 2, size=(6.5, 3))
    history, layers = run.history, np.arange(1, len(run.names) + 1)
    for ax, measure in [(loss, "loss"), (accuracy, "accuracy")]:
        for name, dashes, colour in [("train", "-", plots.INK), ("dev", "--", plots.DEV)]:
            values = getattr(history, f"{name}_{measure}")
            ax.plot(history.epoch, values, dashes, color=colour, lw=1.6, label=name)
        ax.set(ylabel=measure, xticks=history.epoch[::3])
        ax.set_xlabel("epoch", labelpad=0)
    losses = history.train_loss + history.dev_loss
    loss.set(yscale="log", ylim=(min(*losses, 0.15) / 1.5, 1.5 * max(*losses, 7)))
    accuracy.set(ylim=(0, 1.05), yticks=[0.1, 0.5, 1])
    accuracy.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    activations.plot(layers, run.before.activations, "o-", color=plots.INK, ms=4)
    activations.set(ylabel="activations", yscale="log", ylim=(1e-7, 1e5))
    activations.axhspan(0.1, 3, color="#E0E0E0")
    activations.set_yticks([1e-6, 1e-3, 1, 1e3])
    updates.plot(layers, run.updates[0].clip(1e-8, 1), "o-", color=plots.INK, ms=4)
    updates.axhspan(1e-4, 1e-2, color="#E0E0E0")
    updates.set(ylabel="update ratio", yscale="log", ylim=(2e-9, 5))
    updates.set_yticks([1e-8, 1e-6, 1e-4, 1e-2, 1])
    for ax in (activations, updates):
        ax.set_xticks(layers)
        ax.set_xlabel("layer", labelpad=0)
    for ax in fig.axes:
        ax.minorticks_off()
        ax.tick_params(labelsize=8)
    return fig


@asks_about(LECTURE, "Step 8: study the errors")
def gain_from_mending_a_confusion(rng: np.random.Generator) -> Question | None:
    names, each = some(rng, CLOTHES, 4), pick(rng, [50, 100, 125])
    errors = rng.integers(0, each // 12 + 1, (4, 4))
    a, b = some(rng, range(4), 2)
    errors[[a, b], [b, a]] = rng.integers(each // 10, each // 3, 2)
    np.fill_diagonal(errors, 0)
    counts, total = errors + np.diag(each - errors.sum(axis=1)), 4 * each
    pair = errors[a, b] + errors[b, a]
    rows = [[f"True {name}", *counts[i]] for i, name in enumerate(names)]
    prompt = (
        f"This is a network's confusion matrix on {total} dev pictures.\n\n"
        f"{table(['Count', *(f'Named {name}' for name in names)], rows)}\n\n"
        f"A week's work might end all confusion between the classes *{names[a]}* and *{names[b]}*, "
        "and change nothing else. By how many percentage points, at most, would the dev accuracy "
        "rise?"
    )
    why = (
        f"The two are confused {errors[a, b]} + {errors[b, a]} = {pair} times. Mending them all "
        f"gains {pair} of {total} pictures, or {pair / total:.2%}."
    )
    mistakes = [
        (errors[a, b] / total, "This counts the mistakes in only one direction."),
        (errors[b, a] / total, "This counts the mistakes in only one direction."),
        (pair / 2 / total, "This averages the two directions, but mending gains both."),
        (pair / errors.sum(), "This is their share of the errors, not of the pictures."),
        (pair / total * 2, "This is a share of those two classes, but all four count."),
        (errors.sum() / total, "This mends every error, whatever its classes."),
        (errors[[a, b]].sum() / total, "This mends those classes' other errors too."),
    ]
    points = [(100 * share, text) for share, text in mistakes]
    return numeric(rng, prompt, (100 * pair / total, why), points, fixed(2))
