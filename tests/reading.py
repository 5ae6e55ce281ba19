"""What a rendered report says."""

import csv
import html
import re
import zipfile

from pypdf import PdfReader


def texts(folder, formats=("html", "docx", "pdf")):
    """Each format's text, with white space taken out, since lines break anywhere."""
    return {name: squeeze(_text(folder / f"report.{name}")) for name in formats}


def _text(path):
    if path.suffix == ".pdf":
        return "".join(each.extract_text() for each in PdfReader(path).pages)
    if path.suffix == ".html" and path.read_bytes().startswith(b"---"):  # from Quarto's stand-in
        return re.sub(r"\\(\W)", r"\1", path.read_text("utf-8"))
    if path.suffix == ".html":
        source = re.sub(r"<(script|style).*?</\1>", "", path.read_text("utf-8"), flags=re.S)
    else:
        with zipfile.ZipFile(path) as archive:
            source = archive.read("word/document.xml").decode()
    return html.unescape(re.sub("<[^>]*>", "", source))


def squeeze(text):
    return re.sub(r"[\s\u2060]", "", text).replace("ﬁ", "fi").replace("ﬂ", "fl")


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))
