import numpy as np

from goodfit.questions.bank import gradient_checking
from tests.questions.reading import after, curves, near
from tests.questions.solving import numbers, solved_by


def error_by_differencing_exp(question):
    old, error, new = numbers(question.prompt)

    def off_by(eps):
        start = -eps if "two-sided" in question.prompt else 0
        return abs((np.exp(eps) - np.exp(start)) / (eps - start) - 1)

    return near(error * off_by(new) / off_by(old), share=0.07)


def error_by_planting_the_bug(question):
    given, norm = numbers(question.prompt)
    direction = np.array([0.6, -0.8])
    measured = norm * direction
    claimed = measured / given if "twice" in question.prompt else measured * given
    lengths = np.linalg.norm([claimed - measured, claimed, measured], axis=1)
    return near(lengths[0] / lengths[1:].sum(), 0.005)


def bug_by_following_the_backward_pass(question):
    errors = curves(question.figure.axes[0])
    depth = len(errors["dW"])
    failing = {(name, i + 1) for name in errors for i in np.flatnonzero(errors[name] > 1e-5)}

    def is_right(text):
        spoilt, passed_back_wrong = set(), False
        for layer in range(depth, 0, -1):
            here = numbers(text) == [layer]
            passed_back_wrong |= here and "tanh" in text
            for name, word in [("dW", "weights"), ("db", "biases")]:
                if passed_back_wrong or (here and word in text):
                    spoilt.add((name, layer))
        return spoilt == failing

    return is_right


def slope_as_the_mean_along_the_chord(question):
    c, z, eps = (after(words, question.prompt) for words in ("J =", "z =", "varepsilon ="))
    return near(c * np.mean(np.linspace(z - eps, z + eps, 10_000) > 0), 0.005)


test_solved = solved_by(
    {
        gradient_checking.error_at_another_step: error_by_differencing_exp,
        gradient_checking.error_of_a_known_bug: error_by_planting_the_bug,
        gradient_checking.bug_from_a_check: bug_by_following_the_backward_pass,
        gradient_checking.slope_across_a_kink: slope_as_the_mean_along_the_chord,
    }
)
