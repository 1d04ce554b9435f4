"""Questions on the stopping rule, its options, and its likeness to a penalty."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goodfit import plots
from goodfit.data import Data, Examples
from goodfit.network import Network
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import among, fixed, number, numeric, pick, some, table
from goodfit.training import History, train

LECTURE = "11_early_stopping"


def _improvements(losses: Sequence[int], min_delta: int) -> list[int]:
    """Return the epochs that beat the best before them by more than `min_delta`."""
    epochs = [0]
    for epoch, loss in enumerate(losses):
        if loss < losses[epochs[-1]] - min_delta:
            epochs.append(epoch)
    return epochs


def _kept(improvements: Sequence[int], patience: int) -> int:
    """Return the first improvement after which the patience runs out."""
    return min(e for e in improvements if not any(e < f <= e + patience for f in improvements))


@asks_about(LECTURE, "The stopping rule")
def where_the_rule_stops(rng: np.random.Generator) -> Question | None:
    patience, margin = int(rng.integers(2, 4)), pick(rng, [2, 3])
    # The loss falls, meets a bump too short to stop the run, falls again, and then wanders.
    falls, stalls = [-8, -7, -6, -5, -4], [-1, -1, -1, 1, 2]
    pieces = [(falls, pick(rng, [1, 2])), (stalls, patience - 1), (falls, pick(rng, [1, 2]))]
    pieces += [(stalls, patience - 1), ([-7, -5, -1, 2, 3, 4], 9)]
    changes = np.concatenate([rng.choice(values, count) for values, count in pieces])[:11]
    losses = (rng.integers(88, 100) + np.cumsum([0, *changes])).tolist()
    improving = _improvements(losses, margin)
    kept = _kept(improving, patience)
    stop = kept + patience
    if stop > 10 or kept < 2 or any(losses[e] - margin in losses[e : stop + 1] for e in improving):
        return None
    rows = [["Dev loss", *(f"{loss / 100:.2f}" for loss in losses)]]
    prompt = (
        f"Early stopping watches the dev loss, with a patience of {patience} and a `min_delta` of "
        f"{margin / 100}, and restores its checkpoint at the end. If it never stopped, the run "
        f"would go as follows.\n\n{table(['Epoch', *range(12)], rows)}\n\n"
        "After which epoch does it stop, and which epoch's weights does it keep?"
    )
    facts = (
        f"The epochs that improve are {', '.join(str(e) for e in improving if e < kept)} and "
        f"{kept}. None of the next {patience} gets below {losses[kept] / 100:.2f} − {margin / 100} "
        f"= {(losses[kept] - margin) / 100:.2f}, so the run stops after epoch {stop}, and keeps "
        f"epoch {kept}."
    )
    drops = [0, *(e for e in range(1, 12) if losses[e] < losses[e - 1] - margin)]
    misses = [e for e in range(12) if e not in improving]
    misread = {
        int(np.argmin(losses)): "This finds the lowest loss, but the rule cannot see ahead.",
        _kept(improving, 1): "This gives up on a bump that is shorter than the patience.",
        max(e for e in improving if e < misses[patience - 1]): "This counts every epoch that fails "
        "to improve, but an improvement sets the count back to 0.",
        _kept(drops, patience): "This compares each loss with the one before, and not the best.",
        _kept(_improvements(losses, 0), patience): "This counts gains smaller than `min_delta`.",
    }
    earlier = [e for e in misread if e < kept]
    later = [e for e in misread if kept < e < 11 - patience]
    # A misreading that ends later is the rarer kind, and the two kinds must be equally common.
    if not later and (not earlier or rng.random() < 0.6):
        return None
    rivals, slip = later or earlier, pick(rng, [-1, 1])
    miscount = f"The wait here is one epoch too {'long' if slip > 0 else 'short'}."
    rival = pick(rng, rivals)
    right, *wrong = (
        Option(
            f"It stops after epoch {epoch + wait}, and keeps epoch {epoch}.",
            " ".join([*reading, *counting] or [facts]),
        )
        for epoch, reading in [(kept, []), (rival, [misread[rival]])]
        for wait, counting in [(patience, []), (patience + slip, [miscount])]
    )
    return Question(prompt, right, wrong)


def _overfitting_run(rng: np.random.Generator, epochs: int) -> History:
    """Train a small network on four blobs of points, with some wrong training labels."""
    y = rng.integers(4, size=380)
    X = rng.normal(size=(380, 20)) + 3 * np.eye(4, 20)[y]
    noisy = np.where(rng.random(80) < 0.35, rng.integers(4, size=80), y[:80])
    data = Data(Examples(X[:80], noisy), Examples(X[80:], y[80:]))
    net, lr = Network.random([20, 32, 4], rng), pick(rng, [0.008, 0.012, 0.02])
    return train(net, data, rng, epochs, lr=lr, batch_size=20, show_progress=False)


@asks_about(LECTURE, "The other options")
def epoch_that_is_left(rng: np.random.Generator) -> Question | None:
    epochs, patience = int(rng.integers(28, 41)), int(rng.integers(6, 13))
    history = _overfitting_run(rng, epochs)
    dev = np.array(history.dev_loss)
    best = int(dev.argmin())
    stop = best + patience
    if not 4 <= best < epochs - patience - 5 or np.any(np.diff(history.train_loss) >= 0):
        return None
    if np.any(np.diff(dev[: best + 1]) > 0) or dev[0] < dev[1 : patience + 1].max() + 0.1:
        return None
    if dev[best + 4 :].min() < dev[best] + 0.02 * dev.max():
        return None
    restored = pick(rng, ["yes", "no"])
    cases = {
        best: (
            ["dev loss", "min", "yes"],
            f"The dev loss is lowest at epoch {best}, and a rule that restores goes back there",
        ),
        stop: (
            ["dev loss", "min", "no"],
            f"The dev loss is lowest at epoch {best}, and the patience runs out {patience} epochs "
            f"later, so a rule that does not restore is left with epoch {stop}",
        ),
        epochs - 1: (
            ["training loss", "min", restored],
            "The training loss falls at every epoch, so a rule that watches it never stops, and "
            "takes the last epoch for the best",
        ),
        0: (
            ["dev loss", "max", "yes"],
            "In the mode max, a higher loss counts as better, so a rule in that mode sees no "
            "improvement on epoch 0, and restores that",
        ),
    }
    left = pick(rng, list(cases))
    header = ["Monitor", "Mode", "Patience", "Restore the best weights"]
    monitor, mode, restore = cases[left][0]
    prompt = (
        f"The figure shows epochs 0 to {epochs - 1} of a run without early stopping. You repeat "
        "that run exactly, but add early stopping with these settings.\n\n"
        f"{table(header, [[monitor, mode, patience, restore]])}\n\n"
        "Which epoch's weights does the network have at the end?"
    )
    others = {
        best: "watching the dev loss in the mode min, and restoring the best weights",
        stop: "watching the dev loss in the mode min, without restoring the best weights",
        epochs - 1: "a rule that never stops, such as one that watches the training loss",
        0: "watching a loss in the mode max, and restoring the best weights",
    }
    options = {
        epoch: Option(
            f"Epoch {epoch}",
            f"{story}." if epoch == left else f"This is for other settings: {others[epoch]}.",
        )
        for epoch, (_, story) in cases.items()
    }
    fig, ax = plots.figure(size=(6, 3))
    plots.learning_curves(ax, history)
    ax.set(xticks=range(0, epochs, 5), ylim=(0, None))
    ax.legend(loc="lower left")
    ax.grid(color="0.9")
    alt = (
        f"The training loss falls at every epoch. The dev loss falls from {dev[0]:.2f} to "
        f"{dev[best]:.2f} at epoch {best}, and then climbs to {dev[-1]:.2f}."
    )
    return replace(among(rng, prompt, options, left), figure=fig, alt=alt)


@asks_about(LECTURE, "Momentum changes the formula")
def bottom_of_the_next_run(rng: np.random.Generator) -> Question | None:
    epochs = pick(rng, [20, 24, 30, 36, 40, 48, 60])
    rates, batches = some(rng, [0.01, 0.02, 0.04, 0.05], 2), some(rng, [25, 50, 100, 200], 2)
    betas = some(rng, [0, 0.5, 0.8, 0.9], 2)
    by_rate, by_batch = rates[0] / rates[1], batches[1] / batches[0]
    by_beta = (1 - betas[1]) / (1 - betas[0])
    answer = epochs * by_rate * by_batch * by_beta
    if not 8 <= answer <= 400 or abs(answer - round(answer)) > 1e-6:
        return None
    rows = zip("AB", rates, betas, batches, strict=True)
    prompt = (
        "Two runs train one network on the same data. In both, the steps are small and steady.\n\n"
        f"{table(['Run', 'Learning rate', 'Momentum β', 'Batch size'], rows)}\n\n"
        f"Run A's dev loss is lowest after {epochs} epochs. After about how many epochs should "
        "you expect run B's to be lowest?"
    )
    facts = (
        "The bottom comes when the weights have travelled equally far, and an epoch's travel is in "
        "proportion to its number of steps times $\\alpha/(1 - \\beta)$. B's rate multiplies the "
        f"epochs needed by {number(by_rate)}, its momentum by {number(by_beta)}, and its batch "
        f"size by {number(by_batch)}, which gives {answer:.0f}."
    )
    slips = [
        (answer / by_beta, "This leaves out the momentum, which lengthens steady steps."),
        (answer / by_batch, "This leaves out the batch size, which sets the steps in an epoch."),
        (answer / by_rate, "This leaves out the learning rate, which sets each step's length."),
        (epochs**2 / answer, "This has the ratio upside down: a faster run needs fewer epochs."),
        (
            epochs * by_rate,
            "This allows for the learning rate alone, but all three settings count.",
        ),
        (answer / by_beta**2, "This takes momentum to slow the weights, but it speeds them up."),
        (answer / by_batch**2, "This has larger batches go further, but they mean fewer steps."),
        (answer / by_rate**2, "This has a higher rate need more epochs, but it needs fewer."),
    ]
    mistakes = [(value, text) for value, text in slips if value >= 2]
    return numeric(rng, prompt, (answer, facts), mistakes, fixed(0))


@asks_about(LECTURE, "Why it acts like L2")
def weight_after_stopping(rng: np.random.Generator) -> Question | None:
    h, share = pick(rng, [0.5, 2, 4, 5]), pick(rng, [0.1, 0.2, 0.25, 0.3, 0.4])
    steps, wanted = int(rng.integers(2, 6)), pick(rng, [4, 5, 8, 10, 20])
    lr, left = share / h, (1 - share) ** steps
    prompt = (
        f"A weight starts at 0, and has the loss $\\frac{{1}}{{2}} \\cdot {h}\\,(w - {wanted})^2$. "
        f"Plain gradient descent, with learning rate {number(lr)}, is stopped early, after {steps} "
        "steps. What is the weight then?"
    )
    answer = wanted * (1 - left)
    facts = (
        f"Each step covers the share {number(lr)} × {h} = {share} of the distance that is left. "
        f"After {steps} steps, ${number(1 - share)}^{steps} = {left:.3f}$ of it is left, so the "
        f"weight is {answer:.2f}: short of {wanted}, as it would be under an L2 penalty."
    )
    slips = [
        (wanted * left, "This is the distance that is still left to go."),
        (wanted * share * steps, "This makes every step as long as the first, but slopes fade."),
        (wanted * (1 - (1 - lr) ** steps), f"This leaves the curvature, {h}, out of the slope."),
        (
            wanted * (1 - (1 - 2 * share) ** steps),
            "This doubles the slope, but the ½ cancels the square's 2.",
        ),
        (
            wanted * (1 - (1 - share / 2) ** steps),
            "This halves the slope, but the square's 2 cancels the ½.",
        ),
        (
            wanted * (1 - left * (1 - share)),
            f"This takes {steps + 1} steps, which is one too many.",
        ),
        (wanted * (1 - left / (1 - share)), "This stops one step too soon, or counts the start."),
        (wanted, "This is where the weight would end if training never stopped."),
    ]
    return numeric(rng, prompt, (answer, facts), slips, fixed(2))
