"""Questions on dev and test sets, rare classes and leakage."""

import numpy as np

from goodfit.layers import Array
from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import fixed, number, numeric, one_of, pick, python, some, table

LECTURE = "01_splits"


@asks_about(LECTURE, "How large a dev set")
def size_of_a_dev_set(rng: np.random.Generator) -> Question | None:
    percent, points = pick(rng, [60, 70, 75, 80, 85, 90, 95]), pick(rng, [0.5, 1, 2, 2.5, 4, 5])
    total = pick(rng, [100_000, 200_000, 250_000, 400_000, 500_000])
    a, se = percent / 100, points / 200
    variance = a * (1 - a)
    size = variance / se**2
    prompt = (
        f"You have {total:,} labelled examples, and expect an accuracy near {percent}%. You want "
        f"the dev accuracy to have an error bar (two standard errors) of ±{points:.1f} "
        "percentage points. About how many examples does the dev set need?"
    )
    needed = f"the standard error must be {number(se)}"
    one = f"{number(a)} × {number(1 - a)} = {number(variance, 4)}"
    why = (
        f"The error bar is two standard errors, so {needed}. One example's variance is {one}, "
        f"and a mean's variance is that divided by the count. So the count is "
        f"{number(variance, 4)} / {number(se)}² = {size:,.0f}, however many examples you have."
    )
    mistakes = [
        (size / 4, "This makes the error bar one standard error. The question asks for two."),
        (
            size / 2,
            f"This doubles the count to halve the standard error, from {number(2 * se)} to "
            f"{number(se)}. Because of the square root, that takes four times the examples.",
        ),
        (
            variance / se,
            f"This forgets the square root in the standard error. The count goes with one over "
            f"the square of {number(se)}.",
        ),
        (
            4 * size,
            f"This takes {number(points)} for the bar's whole width. It reaches that far on each "
            f"side.",
        ),
        (
            (1 - a) / se**2,
            f"This takes {number(1 - a)} for one example's variance, but the chance of being right "
            "is a factor too.",
        ),
        (variance**2 / se**2, "This squares one example's variance, as if it were a spread."),
        (
            a / se**2,
            f"This takes {number(a)} for one example's variance, but the chance of being wrong "
            "is a factor too.",
        ),
        (
            total / 5,
            "This is the customary 20% of the data. The error bar depends on the count alone, and "
            "not on the ratio.",
        ),
    ]
    possible = [(value, text) for value, text in mistakes if 20 < value < total]
    return numeric(rng, prompt, (size, why), possible, fixed(0))


@asks_about(LECTURE, "Precision and recall")
def measure_of_a_detector(rng: np.random.Generator) -> Question | None:
    total, positives = pick(rng, [1000, 2000]), pick(rng, [40, 50, 60, 80, 100])
    found, false = 5 * int(rng.integers(2, positives // 5)), 5 * int(rng.integers(2, 20))
    alarms, missed, negatives = found + false, positives - found, total - positives
    cleared = negatives - false
    things, rare = pick(
        rng, [("payments", "fraudulent"), ("welds", "cracked"), ("emails", "malicious")]
    )
    measures = {
        "precision": (found / alarms, f"the share of alarms that are right, {found}/{alarms}"),
        "recall": (found / positives, f"the share of positives found, {found}/{positives}"),
        "balanced accuracy": (
            (found / positives + cleared / negatives) / 2,
            f"the mean of the two classes' accuracies, {found}/{positives} and "
            f"{cleared}/{negatives}",
        ),
        "accuracy": (
            (found + cleared) / total,
            f"the share of all answers that are right, {found + cleared}/{total}",
        ),
        "accuracy on the negatives": (cleared / negatives, f"{cleared}/{negatives}"),
        "share of alarms that are false": (false / alarms, f"{false}/{alarms}"),
        "share of positives that are missed": (missed / positives, f"{missed}/{positives}"),
        "share of examples that are true positives": (found / total, f"{found}/{total}"),
    }
    asked = pick(rng, ["precision", "recall", "balanced accuracy"])
    share, meaning = measures.pop(asked)
    prompt = (
        f"Of {total:,} {things} in a dev set, {positives} are {rare}. A detector raises {alarms} "
        f"alarms, but misses {missed} of the {rare} {things}. What is its {asked}?"
    )
    why = (
        f"It finds {positives} − {missed} = {found} positives, so {false} of its alarms are "
        f"false. The {asked} is {meaning}."
    )
    mistakes = [
        (100 * value, f"This is the {name}: {text}.") for name, (value, text) in measures.items()
    ]
    return numeric(rng, prompt, (100 * share, why), mistakes, fixed(0, "%"), apart=0.04)


def _scores(rng: np.random.Generator, below: int) -> tuple[Array, Array, Array, str, int]:
    """Return four models' scores on each set, a set that should not choose, and its favourite.

    Of the other scores that will be on offer, `below` are lower than the one to report.
    """
    while True:
        level = int(rng.integers(70, 88))
        train = level + 6 + rng.permutation(7)[:4]
        dev, test = level + rng.permutation(np.arange(-4, 5))[:8].reshape(2, 4)
        winner = dev.argmax()
        judge, rival = pick(rng, [("training", train.argmax()), ("test", test.argmax())])
        offered = np.array([dev[winner], dev[rival], test[rival]])
        if winner != rival and np.sum(offered < test[winner]) == below:
            return train, dev, test, judge, int(rival)


@asks_about(LECTURE, "A dev score is no test score")
def model_and_score_to_report(rng: np.random.Generator) -> Question:
    train, dev, test, judge, rival = _scores(rng, below=int(rng.integers(4)))
    winner = int(dev.argmax())
    rows = [["PQRS"[i], f"{train[i]}%", f"{dev[i]}%", f"{test[i]}%"] for i in range(4)]
    prompt = (
        "A script has scored four models on all three sets. Dev and test are equally large, and "
        f"come from one distribution.\n\n{table(['Model', 'Train', 'Dev', 'Test'], rows)}\n\n"
        "You must choose one model, and report a fair estimate of its accuracy on new data. If "
        "each set is to do its proper job, what do you do?"
    )
    name, other = "PQRS"[winner], "PQRS"[rival]
    flaw = {
        "training": "which may only show memorizing",
        "test": "but a test set that chooses becomes a second dev set, and flatters its winner",
    }[judge]
    proper = f"Dev chooses {name}, with {dev[winner]}%, and its test score is {test[winner]}%."
    options = [
        Option(f"Choose model {'PQRS'[model]}, and report {scores[model]}%.", f"{proper} {why}")
        for model, scores, why in [
            (winner, test, "That score is fair, because the test set had no part in the choice."),
            (
                winner,
                dev,
                "This reports the score that did the choosing, and choosing favours luck.",
            ),
            (rival, test, f"{other} has the best {judge} score, {flaw}."),
            (
                rival,
                dev,
                f"This chooses by the {judge} score and reports a dev score, so neither set does "
                "its own job.",
            ),
        ]
    ]
    return one_of(prompt, options, 0)


# Steps that learn something from the rows that they are given, with what they learn.
FITTED = [
    ("X = X - np.median({X}, axis=0)", "each feature's median"),
    ("X = X / np.abs({X}).max(axis=0)", "each feature's largest size"),
    ("X = np.minimum(X, np.quantile({X}, 0.9, axis=0))", "a cap for each feature"),
    ("X = X[:, np.argsort({y} @ {X})[-20:]]", "which features agree best with the labels"),
    ("X = X[:, np.argsort({X}.var(axis=0))[-30:]]", "which features vary most"),
]
# Steps that treat each example by itself.
ROW_BY_ROW = [
    ("X = X / 255", "divides by a constant that is fixed in advance"),
    ("X = np.sign(X) * np.log1p(np.abs(X))", "applies a fixed function to each entry"),
    ("X = X - np.median(X, axis=1, keepdims=True)", "subtracts each example's own median"),
    ("X = X / np.abs(X).max(axis=1, keepdims=True)", "scales each example by its own entries"),
    ("X = np.hstack([X, X**2])", "adds the squares of each example's own features"),
]


@asks_about(LECTURE, "Four habits against leakage")
def line_that_leaks(rng: np.random.Generator) -> Question | None:
    total, cut = pick(rng, [(200, 150), (300, 200), (400, 300), (500, 400)])
    (leak, learned), (fair, fairly_learned) = some(rng, FITTED, 2)
    if "argsort" in leak and "argsort" in fair:
        return None  # the first selection could leave the second nothing to choose
    rows = pick(rng, ["", f"[{cut}:]", f"[:{total}]"])
    source = "the dev rows" if rows == f"[{cut}:]" else f"all {total} rows, dev rows included"
    steps = [
        (
            leak.format(X=f"X{rows}", y=f"y{rows}"),
            f"This line learns {learned} from {source}. So the dev set shapes what the network is "
            f"trained on. It should learn from the first {cut} rows alone.",
        ),
        (
            fair.format(X=f"X[:{cut}]", y=f"y[:{cut}]"),
            f"This line changes the dev rows too, as it must. But it learns {fairly_learned} from "
            f"the {cut} training rows alone, so nothing leaks.",
        ),
    ]
    steps += [
        (line, f"This line reads every row, but it only {action}. No row affects any other.")
        for line, action in some(rng, ROW_BY_ROW, 2)
    ]
    places = rng.permutation(4)
    listing = [f"{steps[i][0]}  # line {places[i] + 1}" for i in np.argsort(places)]
    prompt = (
        f"`X` holds {total} shuffled examples, each a row of 50 features, and `y` holds their "
        f"labels, −1 or +1. After these four steps, the first {cut} rows are used for training, "
        f"and the rest are the dev set.{python(*listing)}"
        "Which line leaks information from the dev set into training?"
    )
    right, *wrong = (Option(f"Line {places[i] + 1}", why) for i, (_, why) in enumerate(steps))
    return Question(prompt, right, wrong)
