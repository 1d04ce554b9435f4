import csv
import zipfile
from collections import Counter

from click.testing import CliRunner

from goodfit_teach.cli import goodfit


def test_the_demo_goes_from_roster_to_report(tmp_path):
    arguments = ["demo", str(tmp_path), "--students", "16"]
    result = CliRunner().invoke(goodfit, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert Counter(row["status"] for row in rows) == {
        "marked": 10,
        "needs marking": 3,
        "unreadable": 1,
        "no notebook": 1,
        "missing": 1,
    }
    assert [row["student_id"] for row in rows if row["late"]] == ["student007", "student008"]
    with (tmp_path / "lms/upload.csv").open(encoding="utf-8-sig") as file:
        assert sum(bool(row[3]) for row in list(csv.reader(file))[1:]) == 10
    with zipfile.ZipFile(tmp_path / "feedback/a3_dropout.zip") as archive:
        assert len(archive.namelist()) == 15
    assert "Teach again" in (tmp_path / "reports/a3_dropout.html").read_text(encoding="utf-8")
    page = (tmp_path / "feedback/student001/a3_dropout/a3_dropout.html").read_text(encoding="utf-8")
    assert ">Question 2<" in page
    assert ">Experiment:" not in page
    assert "already has" in CliRunner().invoke(goodfit, arguments).output
