"""Text made ready for the page, which builds elements from these and never parses markup."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from dreamledger.projections.sessions import wording
from dreamledger.projections.sessions.comparison import is_bare
from dreamledger.projections.sessions.views import Transcript

Element = str | dict[str, Any]
"""Text, or a `tag` with its `children` and perhaps an `href`, or the `page` that it names."""

_LONGEST = 200_000
_FRONT_MATTER = re.compile(r"\A---\r?\n(.*?)\r?\n---(?:\r?\n|\Z)", re.DOTALL)
_WIKILINK = re.compile(r"(?<!!)\[\[([^\[\]|#]{1,300})(#[^\[\]|]{0,300})?(?:\|([^\[\]]{1,300}))?]]")
_PARSER = MarkdownIt("js-default", {"maxNesting": 20})


def markdown(text: str) -> list[Element]:
    """HTML stays text, a picture is only named, and a link must lead to the web."""
    if len(text) > _LONGEST:
        return [{"tag": "pre", "children": [text]}]
    text = _FRONT_MATTER.sub(lambda it: f"````\n{it[1]}\n````\n", text)
    return list(_elements(SyntaxTreeNode(_PARSER.parse(text))))


def _elements(parent: SyntaxTreeNode) -> Iterator[Element]:
    for node in parent.children:
        href = str(node.attrs.get("href", ""))
        if node.type in ("fence", "code_block", "code_inline"):
            yield {
                "tag": "code" if node.type == "code_inline" else "pre",
                "children": [node.content],
            }
        elif node.type == "text":
            yield from _with_wikilinks(node.content)
        elif node.type == "image":
            yield f"[picture: {node.content or node.attrs['src']}]"
        elif node.type == "link" and re.match(r"(?i)https?://", href):
            yield {"tag": "a", "href": href, "children": list(_elements(node))}
        elif node.type in ("inline", "link") or node.hidden:
            yield from _elements(node)
        else:
            yield {"tag": node.tag, "children": list(_elements(node))}


def _with_wikilinks(text: str) -> Iterator[Element]:
    done = 0
    for it in _WIKILINK.finditer(text):
        label = it[3] or it[1] + (it[2] or "").replace("#", " › ")
        yield text[done : it.start()]
        yield {"tag": "span", "page": it[1].strip(), "label": label, "children": [it[0]]}
        done = it.end()
    yield text[done:]


def readable(transcript: Transcript) -> dict[str, Any]:
    steps, project = [], transcript.session.project
    for step in transcript.steps:
        shown = msgspec.to_builtins(step) | {"bare": is_bare(step)}
        if step.kind in ("tool", "model"):
            shown |= {
                "headline": wording.headline(step, project),
                "output": wording.output_of(step),
            }
            shown["text"] = step.text and step.text[:200]
        elif step.kind == "notice":
            shown["headline"] = wording.notice(step)
        elif step.kind == "reply" and step.text:
            shown["prose"] = markdown(step.text)
        steps.append(shown | {"speaker": wording.speaker(step)})
    return {"session": transcript.session, "steps": steps, "next": transcript.next}
