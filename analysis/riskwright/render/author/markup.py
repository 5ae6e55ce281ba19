"""An author's Markdown, made safe for Quarto and Pandoc.

It is parsed as CommonMark and written out again, with all its text escaped. So only what is
handled here has a meaning, and nothing can run code, read a file or pass raw markup through.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from riskwright.render.prose.markdown import Markdown, escape

LABEL = r"(?:supp)?(?:fig|tbl)-[\w-]*\w|sec-[\w-]*\w"
OURS = re.compile(
    r"\{\{(?P<quote>[^\n]*?)\}\}"
    rf"|(?<!\w)@(?P<exhibit>{LABEL})|\[(?P<cite>@[^\[\]]+)\]"
    r"|\^(?P<sup>[^\s^]+)\^|<sup>(?P<sup_tag>[^<]+)</sup>"
    r"|(?<!~)~(?P<sub>[^\s~]+)~|<sub>(?P<sub_tag>[^<]+)</sub>"
)
AROUND = {"strong": "**", "em": "*", "sup": "^", "sub": "~"}


def _ours(state: StateInline, silent: bool) -> bool:
    if not (found := OURS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push(str(found.lastgroup).removesuffix("_tag"), "", 0)
        token.content = found[str(found.lastgroup)]
        token.meta = {"line": state.src.count("\n", 0, state.pos)}
    state.pos = found.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["image", "code", "lheading", "reference"])
    parser.inline.ruler.before("link", "ours", _ours)
    parser.validateLink = lambda url: bool(re.match(r"(?i)https?://|mailto:", url))  # type: ignore[method-assign]
    return parser


def as_typed(words: object) -> str:
    """Text in an author's Markdown that means just itself."""
    if isinstance(words, Markdown):
        return words
    return re.sub(r"[\\`*_\[\]{}<@^~|&#]", r"\\\g<0>", " ".join(str(words).split("\n")))


def keys_of(cited: str) -> list[str]:
    """The keys of a citation such as `@one; @two`."""
    return [key.strip().removeprefix("@") for key in re.split(r"[;,]", cited)]


@dataclass(frozen=True)
class Passage:
    """Some of an author's text, with the line of the file on which it starts."""

    source: str
    line: int = 1

    def marks(self, kind: str) -> Iterator[tuple[int, str]]:
        """Yield the line and the content of each "quote", "cite" or "exhibit"."""
        for block in _parser().parse(self.source):
            for token in (token for token in block.children or [] if token.type == kind):
                yield self.line + (block.map or [0])[0] + token.meta["line"], token.content

    def render(self, number: Callable[[str], str], under: int = 2) -> Markdown:
        """`number` answers a quote. Subheadings start just below the level `under`."""
        tree = SyntaxTreeNode(_parser().parse(self.source))
        levels = sorted({node.tag for node in tree.walk() if node.type == "heading"})
        depths = {tag: min(under + index, 5) for index, tag in enumerate(levels, start=1)}
        return Markdown(_Writer(number, depths).blocks(tree))


@dataclass(frozen=True)
class _Writer:
    number: Callable[[str], str]
    depths: dict[str, int]

    def blocks(self, parent: SyntaxTreeNode) -> str:
        return "\n\n".join(filter(None, map(self._block, parent.children)))

    def _block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "paragraph":
                return self._inlines(node)
            case "heading":
                return f"{'#' * self.depths[node.tag]} {self._inlines(node)} {{.unnumbered}}"
            case "bullet_list" | "ordered_list":
                first, items = int(node.attrs.get("start", 1)), []
                for number, item in enumerate(node.children, start=first):
                    mark = "- " if node.type == "bullet_list" else f"{number}. "
                    items.append(mark + self.blocks(item).replace("\n", "\n" + " " * len(mark)))
                return "\n".join([*items, "", "<!-- -->"])  # the comment ends the list
            case "blockquote":
                return "\n".join(f"> {line}" for line in self.blocks(node).split("\n"))
            case "fence":
                return "\\\n".join(_text(line) for line in node.content.split("\n") if line.strip())
            case "table":
                return self._table(node)
        return ""

    def _table(self, table: SyntaxTreeNode) -> str:
        header, *rows = (row for part in table.children for row in part.children)
        sides = {"text-align:right": "---:", "text-align:center": ":---:"}
        lines = [[self._inlines(cell) for cell in row.children] for row in (header, *rows)]
        lines.insert(1, [sides.get(str(c.attrs.get("style")), ":---") for c in header.children])
        cells = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f":::: {{.exhibit .long}}\n{cells}\n::::"

    def _inlines(self, parent: SyntaxTreeNode) -> str:
        nodes, parts = parent.children, [self._inline(node) for node in parent.children]
        for index, three in enumerate(zip(nodes, nodes[1:], nodes[2:], strict=False)):
            # An interval and a reference share one pair of brackets.
            if [
                three[0].type,
                three[1].content if three[1].type == "text" else "",
                three[2].type,
            ] == ["quote", " (", "exhibit"] and (said := self.number(three[0].content)).endswith(
                ")"
            ):
                parts[index : index + 2] = _text(said[:-1] + "; "), ""
        # A word joiner keeps two brackets from making a link.
        return "".join(parts).replace("][", "]\u2060[")

    def _inline(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "inline":
                return self._inlines(node)
            case "softbreak":
                return " "
            case "hardbreak":
                return "\\\n"
            case "strong" | "em":
                return AROUND[node.type] + self._inlines(node) + AROUND[node.type]
            case "sup" | "sub":
                words, mark = escape(node.content.replace(" ", "\u00a0")), AROUND[node.type]
                # A word joiner keeps ^[ from starting a footnote.
                return f"{mark}\u2060{words}{mark}" if words[0] == "[" else mark + words + mark
            case "link":
                address = quote(str(node.attrs["href"]), safe="%/:?=&#+,;@")
                return f"[{self._inlines(node)}](<{address}>)"
            case "quote":
                return _text(self.number(node.content))
            case "exhibit":
                return f"[@{node.content}]"
            case "cite":
                return f"[{'; '.join(f'@{key}' for key in keys_of(node.content))}]"
        return _text(node.content)


def _text(words: str) -> str:
    """Always in a span, so that it can't join up with its neighbours into markup."""
    inner = escape(re.sub(r"(?<=\w)'", "’", words.strip(" ")))
    spanned = inner if inner.startswith("[") or not inner else f"[{inner}]{{.text}}"
    before, after = words.startswith(" "), words.endswith(" ") and bool(inner)
    return (" " if before else "") + spanned + (" " if after else "")
