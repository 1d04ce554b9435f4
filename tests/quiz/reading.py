"""Reads an exam's files back, by the rules of their formats and with none of goodfit's code."""

import base64
import zipfile
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote
from xml.etree import ElementTree

from bs4 import BeautifulSoup


@dataclass
class Asked:
    """A question, with its texts as HTML."""

    prompt: str
    options: list
    picture: bytes | None
    right: int | None = None
    whys: list | None = None
    reread: str | None = None


def soup(html):
    return BeautifulSoup(html, "html.parser")


@cache
def _parsed(content):
    return soup(content.decode())


def page(path):
    return _parsed(path.read_bytes())


def grid(folder):
    """The key's code and letters for each version."""
    rows = {}
    for row in page(folder / "key.html").select(".grid tbody tr"):
        number, code, *letters = row.stripped_strings
        rows.setdefault(int(number), [code, ""])[1] += "".join(letters)
    return rows


def _on_paper(section):
    options = [li.div.decode_contents() for li in section.select("ol[class] > li")]
    picture = section.img and base64.b64decode(section.img["src"].partition(",")[2])
    return Asked(section.select_one(".prompt").decode_contents(), options, picture)


def paper(folder, version):
    sections = page(folder / "papers" / f"version-{version}.html").select("section")
    return [_on_paper(section) for section in sections]


def explained(folder, version):
    questions = []
    for section in page(folder / "key.html").select("details")[version - 1].select("section"):
        asked = _on_paper(section)
        (asked.right,) = [i for i, b in enumerate(section.select("li > b")) if "✓" in b.text]
        *asked.whys, asked.reread = [why.decode_contents() for why in section.select(".why")]
        questions.append(asked)
    return questions


def moodle(folder):
    """Each category's questions. A question belongs to the category that was named last."""
    categories = {}
    for question in ElementTree.parse(folder / "moodle.xml").getroot():
        if question.get("type") == "category":
            category = categories.setdefault(question.findtext("category/text"), [])
            continue
        assert (question.get("type"), question.findtext("single")) == ("multichoice", "true")
        prompt, answers = question.findtext("questiontext/text"), question.findall("answer")
        files = {
            f"@@PLUGINFILE@@{file.get('path')}{file.get('name')}": base64.b64decode(file.text)
            for file in question.findall("questiontext/file")
        }
        fractions = [float(answer.get("fraction")) for answer in answers]
        assert sorted(fractions) == [0, 0, 0, 100]
        image = soup(prompt).img
        category.append(
            Asked(
                prompt,
                [answer.findtext("text") for answer in answers],
                image and files[image["src"]],
                fractions.index(100),
                _own_whys([a.findtext("feedback/text") for a in answers], fractions.index(100)),
                question.findtext("generalfeedback/text"),
            )
        )
    return categories


def _own_whys(feedback, right):
    """Checks that whatever a student chose they read the working, and returns what precedes it."""
    working = feedback[right]
    assert all(text.endswith(working) for text in feedback)
    return [text.removesuffix(working) or working for text in feedback]


def canvas_parts(folder):
    """The questions and the settings, found through the manifest, and every file that it lists."""
    with zipfile.ZipFile(folder / "canvas.zip") as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        files = {
            f.get("href"): archive.read(f.get("href")) for f in manifest.iterfind(".//{*}file")
        }
    resource = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file")
    assessment = ElementTree.fromstring(files[resource.get("href")]).find("{*}assessment")
    settings = ElementTree.fromstring(files[f"{assessment.get('ident')}/assessment_meta.xml"])
    return assessment, settings, files


def canvas(folder):
    """The questions of each group from which a student gets one."""
    assessment, _, files = canvas_parts(folder)
    groups = {}
    for section in assessment.iterfind("{*}section/{*}section"):
        assert section.findtext("{*}selection_ordering/{*}selection/{*}selection_number") == "1"
        groups[section.get("ident")] = [_qti_item(i, files) for i in section.iterfind("{*}item")]
    return groups


def _qti_item(item, files):
    prompt = item.findtext("{*}presentation/{*}material/{*}mattext")
    labels = item.findall(".//{*}response_label")
    scores, feedback = zip(*(_respond(item, label.get("ident")) for label in labels), strict=True)
    assert sorted(scores) == [0, 0, 0, 100]
    rereads, whys = zip(*feedback, strict=True)
    image = soup(prompt).img
    return Asked(
        prompt,
        [label.findtext(".//{*}mattext") for label in labels],
        image and files[unquote(image["src"]).removeprefix("$IMS-CC-FILEBASE$/")],
        scores.index(100),
        _own_whys(whys, scores.index(100)),
        rereads[0],
    )


def _respond(item, chosen):
    """Runs the item's conditions on a response, and returns the score and the feedback shown."""
    response = item.find(".//{*}response_lid").get("ident")
    score, shown = 0, []
    for condition in item.iterfind(".//{*}respcondition"):
        equal = condition.find("{*}conditionvar/{*}varequal")
        if equal is not None and (equal.get("respident"), equal.text) != (response, chosen):
            continue
        score = float(condition.findtext("{*}setvar", 0))  # in Canvas, the last one to match counts
        for link in condition.iterfind("{*}displayfeedback"):
            feedback = item.find(f"{{*}}itemfeedback[@ident='{link.get('linkrefid')}']")
            shown.append(feedback.findtext(".//{*}mattext"))
        if condition.get("continue") == "No":
            break
    return score, shown
