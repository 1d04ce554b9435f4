"""Questions on dealing folds, pooling their results, and nesting them."""

from itertools import combinations

import numpy as np

from goodfit.questions.question import Option, Question, asks_about
from goodfit.questions.writing import fixed, numeric, pick, some, table, terms

LECTURE = "04_cross_validation"
# Every way to deal nine examples into three folds of three.
DEALS = np.array(
    [
        [first, second, sorted(set(range(9)) - {*first, *second})]
        for first, second in combinations(combinations(range(9), 3), 2)
        if not {*first} & {*second} and first[0] == 0 and second[0] == min({1, 2, 3} - {*first})
    ]
)


@asks_about(LECTURE, "Folds when a class is rare")
def sound_folds(rng: np.random.Generator) -> Question | None:
    patients = rng.permutation(list("PPQQRRSTU"))
    positive = rng.permutation(9) < 3
    fold_of = np.argsort(DEALS.reshape(-1, 9), axis=1) // 3
    pairs = np.array([np.flatnonzero(patients == name) for name in "PQR"])
    parted = fold_of[:, pairs[:, 0]] != fold_of[:, pairs[:, 1]]
    counts = positive[DEALS].sum(axis=2)
    grouped, stratified = ~parted.any(axis=1), (counts == 1).all(axis=1)
    sound, uneven, leaky = (
        np.flatnonzero(kind).tolist()
        for kind in (grouped & stratified, grouped & ~stratified, stratified & ~grouped)
    )
    if not sound or len(uneven) < 2:
        return None
    rows = [["Patient", *patients], ["Label", *positive.astype(int)]]
    prompt = (
        "Nine scans come from six patients, and label 1 is rare. The model is meant for new "
        f"patients.\n\n{table(['Scan', *range(1, 10)], rows)}\n\n"
        "Which three folds of scans are both stratified and free of leakage?"
    )

    def option(deal: int) -> Option:
        if not grouped[deal]:
            pair = pairs[parted[deal].argmax()]
            why = (
                f"These are stratified, but they part scans {pair[0] + 1} and {pair[1] + 1}, both "
                f"of patient {patients[pair[0]]}. Each would be scored by a model that was trained "
                "on the other, and so knows the patient."
            )
        elif not stratified[deal]:
            why = (
                "These keep each patient together, but they are not stratified: the folds have "
                "{}, {} and {} scans with label 1. A fold with none cannot measure recall."
            ).format(*counts[deal])
        else:
            why = (
                "Each fold has one of the three scans with label 1, so they are stratified. Each "
                "of patients A, B and C has both scans in one fold, so no patient is on both sides."
            )
        return Option(", ".join("({}, {}, {})".format(*fold + 1) for fold in DEALS[deal]), why)

    count = int(rng.integers(1, 3))
    wrong = some(rng, uneven, count) + some(rng, leaky, 3 - count)
    return Question(prompt, option(pick(rng, sound)), [option(deal) for deal in wrong])


@asks_about(LECTURE, "Folds when a class is rare")
def measure_over_all_folds(rng: np.random.Generator) -> Question | None:
    positives = rng.permutation([0, *rng.integers(1, 9, 3)])
    found = rng.integers(positives + 1)
    false = rng.integers(0, 4, 4)
    alarms, m = found + false, 4 * pick(rng, [25, 30, 40, 50])
    if found.sum() < 3 or not false.any():
        return None
    wholes = {"recall": positives, "precision": alarms}
    asked, other = some(rng, list(wholes), 2)
    whole = wholes[asked]
    each = found[whole > 0] / whole[whole > 0]
    rows = zip(range(1, 5), positives, found, false, strict=True)
    prompt = (
        f"A detector is cross-validated on {m} examples, in four folds. The table gives each "
        "fold's results from the turn in which it was held out.\n\n"
        f"{table(['Fold', 'Positives', 'Positives found', 'False alarms'], rows)}\n\n"
        f"What is the {asked} of all the out-of-fold predictions, taken together?"
    )
    counted = "positives" if asked == "recall" else "alarms"
    pooled = f"{found.sum()} of the {whole.sum()} {counted}"
    why = (
        "Every example has one out-of-fold prediction, so add up the counts before dividing. The "
        f"true positives are {terms(found)} = {pooled}."
    )
    errors = false.sum() + (positives - found).sum()
    mistakes = [
        (each.mean(), f"This averages the folds' own scores, however few {counted} they have."),
        (each.max(), "This is the best fold's score, and that fold was probably just lucky."),
        (each.min(), "This is the worst fold's score, which ignores the other examples."),
        (
            found.sum() / wholes[other].sum(),
            f"This is the {other}, which does not divide by the {counted}.",
        ),
        (1 - errors / m, "This is the accuracy, which mostly measures the common class."),
        (found.sum() / m, f"This divides by all {m} examples, and not by the {counted}."),
    ]
    if not whole.all():
        mistakes.append((each.sum() / 4, "This averages the folds' scores, and takes 0/0 for 0."))
    percents = [(100 * share, text) for share, text in mistakes]
    return numeric(
        rng, prompt, (100 * found.sum() / whole.sum(), why), percents, fixed(0, "%"), apart=0.05
    )


@asks_about(LECTURE, "Nested cross-validation")
def examples_in_a_nested_fit(rng: np.random.Generator) -> Question | None:
    outer, inner = some(rng, [3, 4, 5, 6, 10], 2)
    m = outer * inner * pick(rng, [5, 10, 15, 20, 30])
    rest = m - m // outer
    scored = rest // inner
    sizes = {
        "each fit of the inner search is trained on": rest - scored,
        "each fit of the inner search is scored on": scored,
        "each outer turn's winner is retrained on": rest,
        "each outer turn's winner is finally scored on": m // outer,
        "the final model, made for use, is trained on": m,
        f"a plain {inner}-fold search would train on, with no outer fold put aside": m - m // inner,
        f"a plain {inner}-fold search would score on, with no outer fold put aside": m // inner,
        f"would be left for training if an inner fold held 1/{inner} of all {m:,}": rest
        - m // inner,
        "you get by dividing the outer fold itself into inner folds": m // outer // inner,
    }
    asked = pick(rng, list(sizes)[:3])
    answer = sizes.pop(asked)
    prompt = (
        f"You run nested cross-validation on {m:,} examples, with {outer} outer folds and {inner} "
        f"inner folds. How many examples is {asked.replace(' is ', ' ')}?"
    )
    facts = (
        f"An outer turn puts {m // outer} examples aside, and searches on the other {rest:,}. Each "
        f"inner fit is scored on {scored} of those and trained on {rest - scored:,}. The winner is "
        f"then retrained on all {rest:,}."
    )
    mistakes = [(size, f"This is the number that {role}.") for role, size in sizes.items()]
    return numeric(rng, prompt, (answer, facts), mistakes, fixed(0))


@asks_about(LECTURE, "A hold-out is not cross-validation")
def accuracy_on_a_sorted_file(rng: np.random.Generator) -> Question | None:
    classes, total = int(rng.integers(4, 7)), pick(rng, [400, 500, 600, 800, 1000])
    counts = 10 * (2 + rng.multinomial(total // 10 - 2 * classes, rng.dirichlet([3] * classes)))
    share = pick(rng, [0.2, 0.25, 0.3, 0.4])
    held = round(share * total)
    unseen = np.cumsum(counts[::-1])[::-1] <= held
    lost = counts[unseen].sum()
    if not 0 < lost < held:
        return None
    prompt = (
        f"A file of {total:,} examples is sorted by label, lowest first.\n\n"
        f"{table(['Label', *range(classes)], [['Examples', *counts]])}\n\n"
        f"You pass it to Keras's `fit` with `validation_split={share}` and `shuffle=True`. Suppose "
        "that the network is always right on the labels that it met in training, and never "
        "predicts any other. About what dev accuracy does Keras report?"
    )
    cut = unseen.argmax() - 1
    facts = (
        f"The dev set is the last {held} rows, taken before any shuffling. Of those, {held - lost} "
        f"have label {cut}, which training also saw, and {lost} have a label that it never saw."
    )
    mistakes = [
        (1, "This assumes that the rows are shuffled before the dev set is cut off."),
        (0, f"This assumes that no dev label was trained on, but the cut falls in label {cut}."),
        (lost / held, "This is the share of the dev set that the network gets wrong."),
        (1 - lost / total, "This is the accuracy on the whole file, training rows included."),
        (
            (held - lost) / (total - held),
            f"This divides by the {total - held:,} training rows, and not by the dev rows.",
        ),
        (1 - unseen.mean(), "This is the share of the labels that training saw."),
        ((held - lost) / total, f"This divides by all {total:,} rows, and not by the dev rows."),
    ]
    percents = [(100 * value, text) for value, text in mistakes]
    why = f"{facts} So the accuracy is {held - lost}/{held}."
    return numeric(rng, prompt, (100 * (1 - lost / held), why), percents, fixed(0, "%"), apart=0.05)
