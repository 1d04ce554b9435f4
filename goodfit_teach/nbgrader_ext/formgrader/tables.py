"""Formgrader's tables of students and submissions, whose templates escape nothing themselves."""

import re

from jinja2 import BaseLoader, Environment
from jinja2.ext import Extension

SCRIPT_VARIABLE = re.compile(r'(var (\w+) = )"\{\{ (\w+) \}\}";')
# These dialogs are given messages that quote a student's id, and jQuery would parse them as HTML.
TEXT_DIALOGS = """<script>
var createHtmlModal = createModal;
createModal = (id, title, body, footer) =>
    createHtmlModal(id, title, typeof body === "string" ? $("<p/>").text(body) : body, footer);
// Formgrader shows a row as saved before it is, and says nothing if it never is.
$(document).ajaxError((event, reply, request) => {
    if (request.type !== "PUT") return;
    const cause = reply.responseJSON?.message ?? "The server cannot be reached.";
    $(".modal").modal("hide");
    createModal("error-modal", "Not saved", cause).on("hidden.bs.modal", () => location.reload());
});
</script>"""
# A browser takes seconds to lay out thousands of rows. Searching and sorting cover every page.
PAGES = """<script>
var PAGE = 300;
insertDataTable = (table, long = table.find("tbody tr").length > PAGE) => table.DataTable({
    paging: long,
    info: long,
    pageLength: PAGE,
    lengthChange: false,
    autoWidth: false,
    columnDefs: [{targets: "no-sort", orderable: false}],
    drawCallback: () => $("#toggle_names").length && updateToggleNamesButtonLabel(),
});
</script>"""


class EscapeInScripts(Extension):
    """HTML's escapes are wrong inside a script: there a value has to be written as JSON."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        source = SCRIPT_VARIABLE.sub(r"\1{{ \3 | string | tojson }};", source)
        added = TEXT_DIALOGS + PAGES if name == "base.tpl" else ""
        return source.replace("</head>", f"{added}</head>")


class EscapingEnvironment(Environment):
    def __init__(self, loader: BaseLoader) -> None:
        super().__init__(loader=loader, autoescape=True, extensions=[EscapeInScripts])
