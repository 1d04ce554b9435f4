"""What `check` tells a student, on every function of the course."""

import re
import shutil
import textwrap
import threading
from pathlib import Path

import numpy as np
import pytest

from goodfit import check, example, ready, summary
from goodfit.checks.checks_file import dump_checks, load_checks
from goodfit.checks.report import marks_shown
from tests.assignments.assignment import ASSIGNMENTS, COURSE, exercises

FUNCTIONS = [(assignment, name) for assignment in ASSIGNMENTS for name in exercises(assignment)]
each_function = pytest.mark.parametrize(("assignment", "name"), FUNCTIONS)
VERSION_1 = Path(__file__).with_name("version_1")


@pytest.fixture
def told(monkeypatch, capsys):
    """Checks an answer in an assignment's folder, and returns all that the student reads."""

    def run(folder, name, answer):
        monkeypatch.chdir(COURSE.released(folder) if isinstance(folder, str) else folder)
        answer.__name__ = name
        check(answer)
        return "".join(capsys.readouterr())

    return run


def changed(assignment, name, change):
    """Returns the reference, with `change` applied to what it returns."""
    reference = exercises(assignment)[name].reference
    return lambda *args, **kwargs: change(reference(*args, **kwargs))


def each_array(change):
    def apply(value):
        if isinstance(value, tuple) or (isinstance(value, list) and value):
            return type(value)(map(apply, value))
        if isinstance(value, dict):
            return {key: apply(part) for key, part in value.items()}
        return value if isinstance(value, str) else change(np.asarray(value))

    return apply


def messages(text):
    """Returns each thing that the report says is wrong, on one line."""
    found = re.findall(r"^  ✗ (.*(?:\n    \S.*)*)", text, re.MULTILINE)
    return [" ".join(message.split()) for message in found]


WRONG_FORMS = {  # a change to the right result, and what is then true of it
    "nothing": (lambda result: None, "returns None"),
    "an extra axis": (each_array(lambda a: np.stack([a, a, a], -1)), "should be .*, but it is"),
    "nan": (each_array(lambda a: a * np.nan), "holds nan"),
    "half": (lambda parts: parts[0], "should be .*, but it is"),
    "swapped": (
        lambda parts: (parts[1], parts[0], *parts[2:]),
        "wrong order|order is|wrong way round",
    ),
}


@each_function
@pytest.mark.sweep
def test_a_result_of_the_wrong_form_gets_one_true_message(assignment, name, told, monkeypatch):
    monkeypatch.chdir(COURSE.released(assignment))
    args, kwargs = example(name, 1)
    in_parts = isinstance(exercises(assignment)[name].reference(*args, **kwargs), tuple)
    for form, (change, truth) in WRONG_FORMS.items():
        if in_parts or form not in ("half", "swapped"):
            text = told(assignment, name, changed(assignment, name, change))
            assert len(messages(text)) == 1, text
            assert re.search(truth, messages(text)[0]), text


@each_function
@pytest.mark.sweep
def test_an_endless_loop_is_stopped_and_shown(assignment, name, told, tmp_path):
    checks = load_checks((COURSE.released(assignment) / f"{assignment}.checks").read_bytes())
    for suite in checks.suites:
        suite.seconds = 0.01
    (tmp_path / "quick.checks").write_bytes(dump_checks(checks))
    script = tmp_path / "answer.py"
    script.write_text("def answer(*args, **kwargs):\n    print('begun')\n    while True: len(args)")
    exec(compile(script.read_text(), script, "exec"), scope := {"__name__": "__main__"})
    text = told(tmp_path, name, scope["answer"])
    [message] = messages(text)
    assert "did not finish" in message
    assert "begun" in text
    assert re.search(r"Your line: (while True|print)", text)


@pytest.mark.parametrize("handler", ["except Exception: continue", "except: pass"])
def test_a_loop_is_stopped_in_any_thread_and_through_any_handler(handler, told, tmp_path):
    """No signal reaches this thread, which is also how things stand on Windows."""
    checks = load_checks((COURSE.released("a2_l2") / "a2_l2.checks").read_bytes())
    checks.suites[0].seconds = 0.05
    (tmp_path / "quick.checks").write_bytes(dump_checks(checks))

    loop = f"def stubborn(*args):\n  while True:\n    try: time.sleep(0.02)\n    {handler}"
    exec(f"import time\n{loop}", scope := {"__name__": "__main__"})
    stubborn, texts = scope["stubborn"], []
    thread = threading.Thread(target=lambda: texts.append(told(tmp_path, "l2_penalty", stubborn)))
    thread.daemon = True
    thread.start()
    thread.join(60)
    assert "did not finish" in texts[0]


@each_function
def test_the_example_can_be_pasted_and_the_report_fits_validate(assignment, name, told):
    calls = []

    def answer(*args, **kwargs):
        calls.append((args, kwargs))
        raise ValueError("a long message " * 20)

    text = told(assignment, name, answer)
    assert max(map(len, text.split("\n"))) <= 83  # nbgrader's default 90, less its indent and "..."
    code = textwrap.dedent(re.search(r"To see it, run:\n((?: {8}.*\n)+)", text)[1])
    args, kwargs = example(name, 1)
    calls.clear()
    with pytest.raises(ValueError, match="a long message"):
        exec(code, {"np": np, name: answer})
    assert repr(calls[0][1]) == repr(kwargs)
    shown = [re.sub(r" at 0x\w+", "", repr(list(values))) for values in (calls[0][0], args)]
    assert shown[0] == shown[1]


@pytest.mark.parametrize("folder", ["a3_dropout", VERSION_1])
def test_a_mask_of_the_wrong_shape_gets_the_two_shapes(folder, told):
    answer = changed("a3_dropout", "dropout_forward", lambda pair: (pair[0], pair[1][0]))
    [message] = messages(told(folder, "dropout_forward", answer))
    assert re.search(r"result\[1\] should be .*\(100, 125\), but it is .*\(125,\)", message)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the mistakes divide by 0
def test_a_file_of_version_1_still_passes_right_answers_and_names_mistakes(told):
    not_in_that_file = {
        "whole_percentages",
        "layers_share_draws",
        "slope_at_the_kink",
        "equal_widths_share_a_mask",
        "exact_count",
    }
    for name in ["dropout_forward", "dropout_backward", "network_forward", "network_backward"]:
        exercise = exercises("a3_dropout")[name]
        assert "passes" in told(VERSION_1, name, changed("a3_dropout", name, lambda r: r))
        for mistake in exercise.mistakes:
            if mistake.function.__name__ in not_in_that_file:
                continue
            text = told(VERSION_1, name, lambda *a, f=mistake.function, **k: f(*a, **k))
            assert mistake.hint.split("{")[0][:40] in " ".join(text.split())


def test_a_plan_of_the_wrong_length_gets_the_two_lengths(told):
    longer = changed("b3_tuning", "halving_plan", lambda plan: [*plan, (0, 0), (0, 0)])
    [message] = messages(told("b3_tuning", "halving_plan", longer))
    right, given = re.search(r"a list of length (\d+), but it is of length (\d+)", message).groups()
    assert int(given) == int(right) + 2


def test_the_example_of_a_transposed_array_is_transposed(told):
    def answer(arrays):
        return np.concatenate([-A.ravel() if np.isfortran(A) else A.ravel() for A in arrays])

    assert "]]).T" in told("a6_gradient_check", "flatten", answer)


def test_a_swapped_pair_is_seen_through_a_second_mistake(told):
    answer = changed("a3_dropout", "dropout_forward", lambda pair: (pair[1], 2 * pair[0]))
    [message] = messages(told("a3_dropout", "dropout_forward", answer))
    assert "wrong order" in message


def test_a_wrong_gradient_is_shown_by_its_own_name_and_numbers(told):
    def off(pair):
        return pair[0], [np.arange(len(db)) + 0.125 for db in pair[1]]

    text = told("a2_l2", "network_gradients", changed("a2_l2", "network_gradients", off))
    assert "dbs[0] has the right shape, but wrong values" in text
    assert "but it is [0.125, 1.125, 2.125]" in text
    text = told("a2_l2", "l2_gradient", lambda W, *_: np.arange(W.size).reshape(W.shape) + 7.5)
    assert re.findall(r"but it is (\[.*?\])", text) == ["[[7.5, 8.5, 9.5]"]


def test_the_capstone_shows_its_accuracy(told):
    text = told("a8_capstone", "rescue", lambda *args: np.zeros((len(args[2]), 4), int))
    assert "the best part's accuracy is 0.5" in text


@pytest.mark.parametrize(
    "lines",
    [
        "from goodfit.techniques import L2; L2.pull(None, W)",
        "from goodfit.optimizers import SCHEDULES; SCHEDULES['linear'](0.5)",
        "from goodfit.network import Network; Network.random([1, 1], np.random.default_rng())",
        "import importlib; importlib.import_module('goodfit.' + 'techniques').L2(1)",
        "import scipy.optimize; scipy.optimize.approx_fprime(W.ravel(), np.sum)",
        "from goodfit.techniques import L2\n    try: L2(1)\n    except Exception: L2(1)",
        "import sys; sys.setprofile(None)",
    ],
)
def test_an_answer_may_not_hand_its_job_to_a_library(lines, told):
    exec(f"def answer(W, lam, m):\n    {lines}\n    return lam / m * W", scope := {"np": np})
    text = told("a2_l2", "l2_gradient", scope["answer"])
    assert "write this function yourself" in " ".join(text.split())
    assert marks_shown(text) == {"l2_gradient": 0}


@pytest.mark.parametrize(
    "lines",
    [
        "import scipy.optimize, goodfit.training",
        "from goodfit.network import softmax; softmax(W)",
        "from tqdm import tqdm; list(tqdm(W))",
        "import pandas; print(pandas.DataFrame(W))",
    ],
)
def test_it_may_import_anything_and_use_what_it_was_given(lines, told):
    exec(f"def answer(W, lam, m):\n    {lines}\n    return lam / m * W", scope := {})
    assert "passes" in told("a2_l2", "l2_gradient", scope["answer"])


def test_the_summary_adds_up_the_latest_checks(told, capsys):
    for name in exercises("a3_dropout"):
        told("a3_dropout", name, changed("a3_dropout", name, lambda result: result))
    told("a3_dropout", "dropout_backward", lambda dout, mask, keep_prob: dout * mask)
    summary()
    text = " ".join(capsys.readouterr().out.split())
    assert "76.7 of 80 marks" in text
    assert "Left to do: dropout_backward. " in text
    assert "2 other answers, worth 20 marks" in text


def test_litter_is_ignored_and_a_damaged_or_newer_file_is_named(told, tmp_path):
    path = Path(shutil.copy(COURSE.released("a2_l2") / "a2_l2.checks", tmp_path))
    (tmp_path / "._a2_l2.checks").write_bytes(b"\0\5\26\7")
    answer = changed("a2_l2", "l2_penalty", float)
    assert "passes" in told(tmp_path, "l2_penalty", answer)
    assert ready(answer)

    newer = load_checks(path.read_bytes())
    newer.version += 1
    for number, (content, cause) in enumerate([(b"x", "damaged"), (dump_checks(newer), "newer")]):
        (folder := tmp_path / str(number)).mkdir()
        (folder / path.name).write_bytes(content)
        with pytest.raises(ValueError, match=f"a2_l2.checks cannot be read: .*{cause}"):
            told(folder, "l2_penalty", answer)
