import openpyxl
import pytest

# {a} and {b} are the cells of the two marked students; all else must come back untouched.
SHEETS = {
    "Canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (4),hw_1 (55),hw_1 Current Score\r\n"
        ",,,,,,Manual Posting,\r\n"
        "    Points Possible,,,,,5.00,10.00,(read only)\r\n"
        '"Sample, Ada",101,,changed,"A, ""B""",=1+1,{a},\r\n'
        '"Li, Bo",102,,bo_li,"two\nlines",03.50,{b},\r\n'
        '"O\'Test, Zoë",103,,li,A,,2.00,\r\n'
        '"王, 小明",104,,00417,A,,,\r\n'
        '"Stranger, A",101000,,zz,A,,,',
        ("7.5", "0"),
    ),
    "Moodle": (
        '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade"\n'
        '"Participant 102","Ada Sample",ada@example.edu,x,{a},100.00\n'
        '"Participant 101","Bo Li",bo@example.edu,x,{b},100.00\n'
        '"Participant 3","Zoë O\'Test",zoe@example.edu,x,,100.00\n',
        ("75", "0"),
    ),
    "Moodle in Dutch": (
        "ID,Volledige naam,E-mail,Status,Beoordeling,Maximum,Wijzigbaar\n"
        'Deelnemer 1,Ada Sample,ada@example.edu,x,{a},"10,00",Ja\n'
        'Deelnemer 2,Bo Li,bo@example.edu,x,{b},"10,00",Ja\n',
        ('"7,5"', "0"),
    ),
    "Blackboard": (
        '\ufeff"Last Name","First Name","Username","HW 1: hw_1 [Total Pts: 20 Score] |1344236"\n'
        '"Sample","Ada","ada","{a}"\n"Li","Bo","bo_li","{b}"\n'
        '"O\'Test","Zoë","li","Needs Grading"\n',
        ("15", "0"),
    ),
    "Brightspace": (
        "OrgDefinedId,hw_1 Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\r\n"
        "#ada,{a},#\r\n#bo_li,{b},#\r\n#00417,,#\r\n\r\n",
        ("7.5", "0"),
    ),
}


@pytest.mark.parametrize("name", ["marks.csv", "marks.xlsx"])
def test_an_export_replaces_an_earlier_one_and_no_other_table(marked, name):
    marked.run("export", name)
    marked.run("export", name)
    if name.endswith(".csv"):
        marked.write(name, SHEETS["Canvas"][0])
    else:
        book = openpyxl.load_workbook(marked.root / name)
        book.active["O1"] = "my own notes"
        book.save(marked.root / name)
    assert f"--into {name}" in marked.refuses("export", name)
    assert "left alone" in marked.refuses("export", "roster.csv")


@pytest.mark.parametrize("folder", ["course", "assignments/hw_1", "feedback/ada/hw_1"])
def test_the_class_s_marks_are_not_written_where_students_get_files_from(marked, folder):
    marked.write("sheet.csv", SHEETS["Canvas"][0].format(a="", b=""))
    for command in (
        ["export", f"{folder}/marks.csv"],
        ["export", f"{folder}/upload.csv", "--into", "sheet.csv"],
        ["report", "hw_1", "-o", f"{folder}/report.html"],
    ):
        assert "may reach students" in marked.refuses(*command)


@pytest.mark.parametrize("folder", ["course", "source/hw_1", "assignments/hw_1"])
def test_a_class_list_or_download_saved_where_students_get_files_is_refused(marked, folder):
    (marked.root / folder).mkdir(parents=True, exist_ok=True)
    marked.write(f"{folder}/sheet.csv", SHEETS["Canvas"][0].format(a="", b=""))
    (marked.root / folder / "download.zip").write_bytes(b"")
    for command in (
        ["roster", f"{folder}/sheet.csv"],
        ["collect", "hw_1", f"{folder}/download.zip"],
        ["partners", "hw_1", "--file", f"{folder}/sheet.csv"],
        ["export", "upload.csv", "--into", f"{folder}/sheet.csv"],
        ["mark", "hw_1", "--import", f"{folder}/sheet.csv"],
    ):
        assert "is not for them. Move it" in marked.refuses(*command)


def test_only_finished_marks_are_numbers(marked):
    rows = {s: (r["status"], r["score"], r["points_so_far"]) for s, r in marked.exported().items()}
    assert rows == {
        "ada": ("marked", "7.5", "7.5"),
        "bo_li": ("marked", "0", "0"),
        "li": ("needs marking", "", "6"),
        "00417": ("missing", "", ""),
    }


def test_missing_is_zero_only_when_asked_and_overdue(marked):
    marked.run("due", "hw_1", "2020-05-08 UTC")
    rows = marked.exported("--missing-as-zero")
    assert (rows["00417"]["score"], rows["li"]["score"]) == ("0", "")
    marked.run("extend", "hw_1", "00417", "--until", "2199-01-01")
    assert marked.exported("--missing-as-zero")["00417"]["score"] == ""


def test_names_stay_text(marked):
    marked.enrol('id,first,last\nada,=1+1,"Smith, Jr."\nli,@x;-2,"a ""b"""\n')
    rows = marked.exported()
    assert (rows["ada"]["first_name"], rows["ada"]["last_name"]) == ("'=1+1", "Smith, Jr.")
    assert (rows["li"]["first_name"], rows["li"]["last_name"]) == ("'@x;'-2", 'a "b"')
    marked.run("export", "marks.xlsx")
    tab = openpyxl.load_workbook(marked.root / "marks.xlsx").active
    assert [(c.value, c.data_type) for c in (tab["B2"], tab["D3"], tab["G3"])] == [
        ("00417", "s"),
        ("=1+1", "s"),
        (7.5, "n"),
    ]


@pytest.mark.parametrize("lms", SHEETS)
def test_into_changes_the_marks_and_not_another_byte(marked, lms):
    template, (a, b) = SHEETS[lms]
    marked.run("export", "out.csv", "--into", marked.write("in.csv", template.format(a="", b="")))
    assert (marked.root / "out.csv").read_bytes() == template.format(a=a, b=b).encode()
    marked.run("export", "out.csv", "--into", "out.csv")
    assert (marked.root / "out.csv").read_bytes() == template.format(a=a, b=b).encode()


@pytest.mark.parametrize("there", ["9.00", "0", "-1", "A-", "85%"])
def test_into_leaves_a_mark_that_was_changed_in_the_lms_unless_asked(marked, there):
    template = SHEETS["Canvas"][0]
    sheet = marked.write("in.csv", template.format(a=there, b="EX"))
    output = marked.run("export", "out.csv", "--into", sheet)
    assert f"ada ({there} there, 7.5 here)" in output and "--overwrite" in output
    assert (marked.root / "out.csv").read_bytes() == sheet.read_bytes()
    output = marked.run("export", "out.csv", "--into", sheet, "--overwrite")
    assert f"ada ({there} to 7.5)" in output and "Stranger" in output and "needs marking" in output
    assert (marked.root / "out.csv").read_bytes() == template.format(a=7.5, b="EX").encode()


def test_into_replaces_its_own_upload_but_no_edit_in_the_lms(marked):
    def exported_from(sheet):
        marked.run("export", "out.csv", "--into", sheet)
        return (marked.root / "out.csv").read_text(encoding="utf-8").split()[1:]

    def download(ada, bo):
        return marked.write("in.csv", f"Username,hw_1\nada,{ada}\nbo_li,{bo}\n")

    assert exported_from(download("", "")) == ["ada,7.5", "bo_li,0"]
    sheet = download("7.50", "3")
    for essay, total in ((2, 6.5), (1, 5.5)):  # The first of these is never uploaded.
        marked.mark("ada", essay=essay)
        assert exported_from(sheet) == [f"ada,{total}", "bo_li,3"]
    # Someone has put her earlier mark back, so the next download looks like the last.
    assert exported_from(download("7.50", "3")) == ["ada,7.50", "bo_li,3"]
    assert exported_from(download("5.5", "3")) == ["ada,5.5", "bo_li,3"]


def test_a_column_with_another_name_must_be_named(marked):
    sheet = marked.write("in.csv", "Username,hw_1 quiz,hw_10,Homework One\nada,,,\n")
    assert "'Homework One'" in marked.refuses("export", "out.csv", "--into", sheet)
    output = marked.run("export", "out.csv", "--into", sheet, "--column", "homework one")
    assert "NOT IN THE SHEET: bo_li" in output
    assert (marked.root / "out.csv").read_bytes().endswith(b"\nada,,,7.5\n")


def test_another_assignment_s_worksheet_is_refused(room):
    room.run("collect", "hw_1", room.zip({"Ada Sample_55_assignsubmission_file_/a.ipynb": b""}))
    room.grade()
    sheet = room.write("in.csv", SHEETS["Moodle"][0].format(a="", b=""))
    assert "another assignment's" in room.refuses("export", "out.csv", "--into", sheet)


@pytest.mark.parametrize("most", ["#REF!", '"1,000"'])
def test_an_unclear_maximum_is_refused(marked, most):
    text = SHEETS["Canvas"][0].format(a="", b="").replace("10.00", most)
    sheet = marked.write("in.csv", text.replace("Points Possible", "Puntos posibles"))
    assert "row 3: the maximum" in marked.refuses("export", "out.csv", "--into", sheet)


def test_export_overwrites_nothing_but_a_table(marked):
    assert ".csv or .xlsx" in marked.refuses("export", "gradebook.db")
