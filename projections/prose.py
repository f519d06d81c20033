"""Markdown as people write it, Obsidian's marks included, read as plain prose."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dreamledger.projections.front_matter import fields
from dreamledger.projections.markdown import Block, blocks

_FOR_THE_EDITOR = re.compile(r"css.*|banner.*|cover|icon|.*plugin|u?u?id|permalink", re.IGNORECASE)
_LABEL = re.compile(r"title|alias(?:es)?|tags?", re.IGNORECASE)
_NO_WORDS = re.compile(r"true|false|null|[\W\dTZ]*", re.IGNORECASE)

_VERBATIM = re.compile(
    r"""\x00+ | `[^`\n]+`
    | ^[ \t]*\$\$(?s:.*?)\$\$
    | (?P<comment>\x01+ | %%(?s:.*?)%% | <!--(?s:(?!<!--).)*?--> | <%[^%]{0,2000}%>)""",
    re.MULTILINE | re.VERBOSE,
)
_QUERIES = ("dataview", "dataviewjs", "tasks", "query", "base")
"""Blocks that Obsidian replaces with what they find."""

_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\n]{0,600}\)")
_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]{0,300})(?:\|([^\[\]\n]{0,300}))?\]\]")
_ATTACHMENT = re.compile(r"\.(?!md$)[a-z][a-z\d]{1,9}$", re.IGNORECASE)
_MARKUP = re.compile(r"</?[A-Za-z][^<>\n]{0,300}>|https?://\S+|&\w{2,8};|-{3,}|={3,}|\|")
_CALLOUTS_AND_ANCHORS = re.compile(
    r"\[![\w-]{1,20}\][+-]?|\[\^[\w-]{1,30}\]:?|(?<!\S)\^[\w-]{1,40}[ \t]*$", re.MULTILINE
)
_EMPHASIS = re.compile(r"[*`~]+|(?<!\w)_+|(?<=[^\W_]|[.:,)])_{1,3}(?!\w)|==(?=\S)|(?<=\S)==")
_BULLET = re.compile(r"^[ \t>]{0,40}(?:(?:#{1,6}|[-+]|\d{1,3}[.)]) +)?(?:\[.\] )?", re.MULTILINE)


def properties(front_matter: str) -> Iterator[str]:
    """The values that say something of the page, such as its aliases. Every page has the keys."""
    values = (value for key, value in fields(front_matter) if not _FOR_THE_EDITOR.fullmatch(key))
    said = (plain(value).strip("[]\"' ") for value in dict.fromkeys(values))
    return (value for value in said if not _NO_WORDS.fullmatch(value))


def labels(front_matter: str) -> Iterator[str]:
    """What else a page is known by: its title, aliases and tags."""
    values = (value for key, value in fields(front_matter) if _LABEL.fullmatch(key))
    return (said for it in values for each in it.split(",") if (said := each.strip("[]#\"' ")))


def _verbatim(body: str) -> Iterator[re.Match[str]]:
    """Where the code, formulas and comments are. No mark means anything inside them."""
    has_fence = "```" in body or "~~~" in body
    return _VERBATIM.finditer("\n".join(map(_blotted, blocks(body))) if has_fence else body)


def _blotted(block: Block) -> str:
    """A fence becomes a run of one control character, which tells code from a query."""
    text = "\n".join(block.lines)
    blot = "\x01" if block.title in _QUERIES else "\x00"
    return blot * len(text) if block.kind == "fence" else text


def code_spans(body: str) -> list[tuple[int, int]]:
    """Where a link is no link: in code, formulas and queries."""
    return [it.span() for it in _verbatim(body) if not it["comment"] or it[0][0] == "\x01"]


def verbatim_lines(body: str) -> set[int]:
    """The numbers of the lines that begin inside code, a formula or a comment."""
    inside, number, at = set[int](), 0, 0
    for found in _verbatim(body):
        first = number + body.count("\n", at, found.start())
        number, at = first + body.count("\n", *found.span()), found.end()
        inside.update(range(first + 1, number + 1))
    return inside


def uncommented(body: str) -> str:
    """Without what a reader never sees: comments, the tags of templates, and queries."""
    cuts = [0, *(at for it in _verbatim(body) if it["comment"] for at in it.span()), len(body)]
    return "".join(body[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))


def plain(body: str) -> str:
    text = _WIKI_LINK.sub(_linked, _LINK.sub(r"\1", uncommented(body)))
    text = _MARKUP.sub(" ", _CALLOUTS_AND_ANCHORS.sub(" ", text))
    text = _BULLET.sub("", _EMPHASIS.sub("", text))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _linked(link: re.Match[str]) -> str:
    is_embedded, target, label = link.groups()
    page, _, heading = target.removesuffix("\\").partition("#")
    if is_embedded and _ATTACHMENT.search(page):
        return ""
    return label or f"{page.rpartition('/')[2]} {heading.partition('^')[0]}".strip()
