"""Writes reference/api.md from the numpy-style docstrings of all that users import."""

import ast
import inspect
import re
from functools import cached_property, partial
from importlib import import_module
from itertools import groupby
from pathlib import Path, PurePath
from textwrap import dedent
from typing import get_args, get_type_hints

import riskwright
from riskwright import measures, models
from riskwright.render.documents.notebook import Report

DOCS = Path(__file__).parent
OPENING = """# Python API

This page describes every public function and class. `make docs` writes it from the docstrings.
[Use riskwright from Python](../how-to/python.md) has worked examples.

<!-- fmt: off -->
"""
LISTS = ("Parameters", "Other Parameters", "Attributes", "Returns", "Yields", "Raises", "See Also")
LINE = 88


def markdown(docstring, skip=()):
    """A numpy-style docstring as Markdown, without the sections that `skip` names."""
    text = re.sub(r"(?::\w+:)?``?~?([^`\n]+)``?", r"`\1`", docstring or "")
    opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", text, flags=re.M)
    parts = [_prose(opening)]
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        if title not in skip:
            render = _references if title == "References" else _prose
            parts += [f"**{title}**", _entries(body) if title in LISTS else render(body)]
    return "\n\n".join(filter(None, parts))


def _escaped(text):
    """Outside code, these signs would start emphasis, a formula, a citation or an HTML tag."""
    pieces = re.split(r"(`[^`]*`)", text)
    pieces[::2] = [re.sub(r"[*$@<^~]", r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)


def _prose(text):
    paragraphs = []
    for paragraph in filter(str.strip, re.split(r"\n\s*\n", text.strip("\n"))):
        if paragraph.startswith(">>>"):
            paragraphs.append(f"```python\n{paragraph}\n```")
        elif paragraph.startswith(" "):
            paragraphs.append(f"```text\n{dedent(paragraph)}\n```")
        else:
            paragraphs.append(_escaped(re.sub(r"::$", ":", paragraph)))
    return "\n\n".join(paragraphs)


def _entries(body):
    """Each entry is a line of `name : type`, or of a type alone, above an indented description."""
    items = []
    for entry in re.split(r"\n+(?=\S)", body.strip("\n")):
        head, _, description = entry.partition("\n")
        name, _, kind = head.partition(" : ")
        item = f"- `{name.replace('`', '')}`" + (f" ({_escaped(kind)})" if kind else "")
        description = _escaped(" ".join(description.split()))
        items.append(f"{item}: {description}" if description else item)
    return "\n".join(items)


def _references(body):
    """Sources are told apart by `.. [1]`, blank lines, a hanging indent, or else a `(year)`."""
    body = body.strip("\n")
    if ".. [" in body:
        sources = re.split(r"^\.\. (?=\[)", body, flags=re.M)
    elif "\n\n" in body:
        sources = body.split("\n\n")
    else:
        sources = re.split(r"\n(?=\S)" if "\n " in body else r"(?<=\.)\n(?=.*\(\d{4}\))", body)
    return "\n".join(f"- {_escaped(' '.join(each.split()))}" for each in sources if each.strip())


class _Shown(str):
    """A default whose own `repr` would differ between machines or runs."""

    def __repr__(self):
        return str(self)


def _signature(name, function):
    """Without annotations, as the docstring gives the types in words."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        if isinstance(default, PurePath):
            default = default.as_posix()
        elif " at 0x" in repr(default):
            default = _Shown("...")
        if parameter.name not in ("self", "cls"):
            parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    arguments = inspect.Signature(parameters).format(max_width=LINE - len(name))
    return f"```python\n{name}{arguments}\n```"


def _is_ours(kind):
    return kind.__module__.startswith("riskwright")


def _members(kind):
    """The documented methods and properties of a class, except those of other libraries."""
    found = {}
    # `Results` has an entry of its own, which its subclass need not repeat.
    owners = [kind] if issubclass(kind, riskwright.Results) else kind.__mro__
    for owner in filter(_is_ours, owners):
        for name, member in vars(owner).items():
            is_property = isinstance(member, property | cached_property)
            is_method = inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
            ours = (is_property or is_method) and not name.startswith(("_", "set_", "model_"))
            if ours and member.__doc__ and name not in found:
                signature = [] if is_property else [_signature(name, getattr(kind, name))]
                text = markdown(inspect.cleandoc(member.__doc__))
                found[name] = [f"#### {kind.__name__}.{name}", *signature, text]
    return [part for name in sorted(found) for part in found[name]]


def describe(name, thing, path=None):
    """The entry of a function or class. With no `path`, users get it and never construct it."""
    parts = [f"### {name}"]
    if path and not (inspect.isclass(thing) and issubclass(thing, Exception | riskwright.Results)):
        parts.append(_signature(f"{path}.{name}", thing))
    parts.append(markdown(inspect.cleandoc(thing.__doc__ or "")))
    return "\n\n".join(filter(None, parts + (_members(thing) if inspect.isclass(thing) else [])))


def _exports(module):
    named = ((name, getattr(module, name)) for name in module.__all__)
    ordered = sorted(named, key=lambda pair: (inspect.isclass(pair[1]), pair[0]))
    return [describe(name, thing, module.__name__) for name, thing in ordered if callable(thing)]


def _docstring(measure):
    compute = measure.compute
    return inspect.getdoc(compute.func if isinstance(compute, partial) else compute) or ""


def _measure(name, forms):
    """One measure may be computed in several ways, each for some kinds of outcome."""
    first = forms[0]
    takes = "risks" if first.scale == "risk" else "risks or scores"
    needs = f", and needs `{first.over}`" if first.over else ""
    texts = (markdown(_docstring(form), skip=("Parameters", "Returns")) for form in forms)
    opening = f"{_escaped(first.label)}. It takes {takes}{needs}."
    return "\n\n".join([f"### {name}", opening, *filter(None, dict.fromkeys(texts))])


def _extension_points():
    """What the examples in architecture.md import from riskwright."""
    page = (DOCS / "architecture.md").read_text(encoding="utf-8")
    imports = {
        (node.module, alias.name)
        for code in re.findall(r"```python\n(.*?)```", page, re.S)
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("riskwright.")
        for alias in node.names
    }
    for path, names in groupby(sorted(imports), key=lambda pair: pair[0]):
        module = import_module(path)
        for _, name in names:
            if callable(thing := getattr(module, name)):
                yield describe(name, thing, path)


def returned_classes():
    """The classes that the public functions return and that users do not import."""
    functions = [getattr(riskwright, name) for name in riskwright.__all__]
    hints = [get_type_hints(each)["return"] for each in functions if inspect.isfunction(each)]
    shown = get_args(get_type_hints(Report.show)["return"])
    kinds = dict.fromkeys([*hints, *shown])
    return [kind for kind in kinds if _is_ours(kind) and kind is not riskwright.Results]


def api():
    sections = [
        "## Studies",
        "Import these from `riskwright`.",
        *_exports(riskwright),
        "## What these return",
        "You get these objects from the functions above, and never make one yourself.",
        *(describe(kind.__name__, kind) for kind in returned_classes()),
        "## Estimating one measure",
        "Import these from `riskwright.measures`.",
        *_exports(measures),
        "## Measures",
        "These are the names in `estimates.csv`, and the first argument of `estimate`. Measures of "
        "several labels, and those that need a model's risks at earlier times, come only from a "
        "study. Where a measure has several definitions, each is for its own kind of outcome. "
        "[Measures of performance](../methods/measures.md) gives the formulas.",
        *(_measure(name, [*forms.values()]) for name, forms in sorted(measures.MEASURES.items())),
        "## Models",
        "Import these from `riskwright.models`. They follow scikit-learn's conventions.",
        *_exports(models),
        "## Extending riskwright",
        "[Architecture](../architecture.md) shows how to add to riskwright with these.",
        *_extension_points(),
    ]
    return OPENING + "\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    (DOCS / "reference/api.md").write_text(api(), encoding="utf-8")
