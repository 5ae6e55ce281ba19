"""What a rendered report says."""

import csv
import html
import re
import zipfile

from pypdf import PdfReader


def texts(folder):
    """Each format's text, with white space taken out, since lines break anywhere."""
    page = (folder / "report.html").read_text(encoding="utf-8")
    page = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.S)
    with zipfile.ZipFile(folder / "report.docx") as archive:
        word = archive.read("word/document.xml").decode()
    found = {
        name: html.unescape(re.sub("<[^>]*>", "", source))
        for name, source in (("html", page), ("docx", word))
    }
    found["pdf"] = "".join(each.extract_text() for each in PdfReader(folder / "report.pdf").pages)
    return {name: squeeze(text) for name, text in found.items()}


def squeeze(text):
    return re.sub(r"[\s\u2060]", "", text).replace("ﬁ", "fi").replace("ﬂ", "fl")


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))
