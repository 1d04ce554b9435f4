import contextlib

import pytest
from click.testing import CliRunner

from goodfit.questions import bank
from goodfit_teach.cli import goodfit
from tests.classes import new_course
from tests.cycle.commands import run


@pytest.fixture
def root(tmp_path):
    (tmp_path / "term").mkdir()
    return new_course(tmp_path / "term").root


@pytest.fixture
def quiz(root):
    """Runs the command in the course, on a lecture with no figures unless told otherwise."""

    def quiz(out, *options, succeeds=True, folder=root):
        with contextlib.chdir(folder):
            arguments = ["quiz", str(out), "--lectures", "1", "--versions", "1", *options]
            done = CliRunner().invoke(goodfit, arguments, catch_exceptions=False)
        assert (done.exit_code == 0) == succeeds, done.output
        return done.output

    return quiz


@pytest.fixture(scope="session", params=[2, pytest.param(6, marks=pytest.mark.sweep)])
def whole_bank(request, tmp_path_factory):
    """The folder of an exam that asks every kind of question, under a name that needs escaping."""
    course = new_course(tmp_path_factory.mktemp("quiz"))
    (course.private / "seed").write_text("20270102")
    options = ["--questions", str(len(bank.generators())), "--versions", str(request.param)]
    run(course.root, "goodfit", "quiz", 'Prüfung <b> & "1"', *options)
    return course.root / 'Prüfung <b> & "1"'
