"""Markdown as people write it, Obsidian's marks included, read as plain prose."""

from __future__ import annotations

import re
from collections.abc import Iterator

# A page may also open with a rule, so front matter must begin with a key, or be empty.
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+(?:[^\s:][^\n:]{0,100}:\s|---))"
    r"(?s:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_PROPERTY = re.compile(r"(?:([^\s:-][^:]*):(?!\S)|\s*-)?\s*(.*)")
_FOR_THE_EDITOR = re.compile(r"css.*|banner.*|cover|icon|.*plugin|u?u?id|permalink", re.IGNORECASE)
_NO_WORDS = re.compile(r"true|false|null|[\W\dTZ]*", re.IGNORECASE)

_VERBATIM = re.compile(
    r"""^[ \t]*(?:[-*+]\ +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)[ \t]*(?P<language>[\w-]*+)
        (?s:.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)
    | `[^`\n]+`
    | ^[ \t]*\$\$(?s:.*?)\$\$
    | (?P<comment>%%(?s:.*?)%% | <!--(?s:(?!<!--).)*?--> | <%[^%]{0,2000}%>)""",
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


def parted(text: str) -> tuple[str, str]:
    """The front matter, with its rules, and the rest."""
    end = found.end() if (found := _FRONT_MATTER.match(text)) else 0
    return text[:end], text[end:]


def properties(front_matter: str) -> Iterator[str]:
    """The values that say something of the page, such as its aliases. Every page has the keys."""
    key = ""
    for line in uncommented(front_matter).splitlines():
        if (found := _PROPERTY.match(line)) and not line.startswith("#"):
            key, value = found[1] or key, plain(found[2]).strip("[]\"' ")
            if not (_FOR_THE_EDITOR.fullmatch(key) or _NO_WORDS.fullmatch(value)):
                yield value


def verbatim(body: str) -> Iterator[tuple[int, int]]:
    """Where the code, formulas and comments are. No mark means anything inside them."""
    return (found.span() for found in _VERBATIM.finditer(body))


def uncommented(body: str) -> str:
    """Without what a reader never sees: comments, the tags of templates, and queries."""
    return _VERBATIM.sub(
        lambda it: "" if it["comment"] or it["language"] in _QUERIES else it[0], body
    )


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
