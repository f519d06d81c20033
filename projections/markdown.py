"""The blocks of a Markdown text, each with the lines that it came from.

Notes and rules files are seldom rendered, so their authors never learn where CommonMark differs
from what they meant. The parser is made to forgive the commonest of those slips.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_DEPTH = 20
_ODD_MARKS = (
    (re.compile(r"^[^\S\n]++(?=$|```|~~~)", re.MULTILINE), ""),
    (re.compile(r"^([ \t]*+)•(?=[ \t\xa0])", re.MULTILINE), r"\1-"),
    (re.compile(r"^([ \t]*+)\d{1,3}(?=[.)][ \t\xa0])", re.MULTILINE), r"\g<1>1"),
    (re.compile(r"^([ \t]*+(?:#{1,6}|[-*+]|1[.)]))\xa0", re.MULTILINE), r"\1 "),
)
"""Blank lines, fences and marks as they are typed. Only item 1 may interrupt a paragraph."""


class Block(NamedTuple):
    kind: str
    """`heading`, `paragraph`, `fence`, `hr`, or `gap` for one line that is in none of those."""
    start: int
    lines: list[str]
    """The source from line `start`, counted from 0, with the marks of any list or quotation."""
    title: str = ""
    """A heading's words, or a fence's language."""
    level: int = 0
    code: tuple[str, ...] = ()
    """The source between a fence's marks."""


def blocks(text: str) -> Iterator[Block]:
    """The innermost blocks, in order. Every line of the text is in exactly one."""
    lines, done = text.split("\n"), 0
    for odd, usual in _ODD_MARKS:
        text = odd.sub(usual, text)
    tokens = _parser().parse(text + "\n")
    for number, token in enumerate(tokens):
        kind = token.type.removesuffix("_open")
        if token.map and kind in ("heading", "paragraph", "fence", "hr"):
            start, end = token.map
            yield from (Block("gap", at, [lines[at]]) for at in range(done, start))
            block, done = Block(kind, start, lines[start:end]), end
            if kind == "heading":
                block = block._replace(title=tokens[number + 1].content, level=int(token.tag[1]))
            elif kind == "fence":
                code = tuple(block.lines[1 : 1 + token.content.count("\n")])
                block = block._replace(title=token.info.strip().partition(" ")[0], code=code)
            yield block
    yield from (Block("gap", at, [lines[at]]) for at in range(done, len(lines)))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt, rules_block

    def fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        """Code in a list item lasts until its closing mark, however it is indented."""
        indent, state.blkIndent = state.blkIndent, 0
        found = rules_block.fence(state, start, end, silent)
        state.blkIndent = indent
        return found

    def quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        """Looking ahead through lines with no mark takes the parser quadratic time."""
        last = start + 1
        if not rules_block.blockquote(state, start, last, True):
            return False
        while not silent and last < end and rules_block.blockquote(state, last, end, True):
            last += 1
        return rules_block.blockquote(state, start, last, silent)

    def underlined(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        """Under several lines, dashes are meant as a rule."""
        is_long = state.src.startswith(("===", "---"), state.bMarks[start + 1])
        return is_long and rules_block.lheading(state, start, min(start + 2, end), silent)

    def too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        """At its own limit on nesting, the parser would skip the rest of the text."""
        return state.level >= _DEPTH and rules_block.paragraph(state, start, end, silent)

    parser = MarkdownIt("commonmark", {"maxNesting": 2 * _DEPTH})
    parser.disable(["normalize", "inline", "code", "html_block", "reference"])
    rules = parser.block.ruler
    for name, rule in (("fence", fence), ("blockquote", quotation)):
        rules.at(name, rule, {"alt": ["paragraph", "blockquote", "list"]})
    rules.at("lheading", underlined)
    rules.after("fence", "too_deep", too_deep)
    return parser
