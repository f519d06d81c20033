"""One session as a file to hand over. The page runs nothing, and loads nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import tzinfo
from html import escape
from typing import NamedTuple

import msgspec
from markdown_it import MarkdownIt
from msgspec.structs import replace

from dreamledger.domain.ledger.times import local
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.projections.sessions import wording
from dreamledger.projections.sessions.comparison import is_bare
from dreamledger.projections.sessions.views import SessionView

_PAGE_MARK = '<!doctype html>\n<html lang="en" data-dreamledger="session">'
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKDOWN_CHARS = 50_000
_STYLE = """
:root { color-scheme: light dark; --line: #8884; --dim: #777; --bad: #d33; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }
h1 { font-size: 1.3rem; margin-bottom: .2rem; }
section h1, section h2, section h3 { font-size: 1rem; }
header p, .meta, .aside { color: var(--dim); font-size: .85rem; margin: .1rem 0; }
section { margin: 1rem 0; } section p { margin: .4rem 0; }
.prompt, .command { background: #48f2; border-radius: 6px; padding: .5rem .8rem; margin-top: 2rem; }
.words { white-space: pre-wrap; }
.inner { margin-left: 1rem; padding-left: .8rem; border-left: 2px solid var(--line); }
summary { cursor: pointer; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
details { font-size: .9rem; margin: .15rem 0; } .failed > summary b { color: var(--bad); }
pre, code { font: .82rem/1.4 ui-monospace, monospace; }
pre { white-space: pre-wrap; background: #8881; padding: .5rem; margin: .3rem 0; max-height: 30rem;
  overflow: auto; }
ins, del { display: block; text-decoration: none; }
ins { background: #2a43; } del { background: #d333; }
table { border-collapse: collapse; } td, th { border: 1px solid var(--line); padding: .2rem .5rem; }
"""


class Form(NamedTuple):
    mark: str
    """What each such file begins with."""
    write: Callable[[SessionView, Iterable[SessionStep], tzinfo | None], Iterator[str]]


def own(step: SessionStep) -> SessionStep:
    """What a session was told came from other sessions, and stays in the ledger."""
    return replace(step, text="", input=None) if step.kind == "told" else step


def _lines(session: SessionView, steps: Iterable[SessionStep], _: tzinfo | None) -> Iterator[str]:
    for step in steps:
        fields = {"session": session.id} | msgspec.to_builtins(step)
        yield msgspec.json.encode(fields).decode() + "\n"


def _seen(text: str) -> str:
    return _UNSEEN.sub("\ufffd", text.replace("\r\n", "\n"))


def _text(text: str) -> str:
    return escape(_seen(text))


def _page(session: SessionView, steps: Iterable[SessionStep], zone: tzinfo | None) -> Iterator[str]:
    title = _text(session.title or session.id)
    about = [f"{local(session.started, zone):%Y-%m-%d %H:%M %Z}", *wording.tally(session)]
    yield f"""{_PAGE_MARK}
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>{_STYLE}</style>
<header><h1>{title}</h1><p>{_text(" · ".join(filter(None, (session.id, session.project))))}</p>
<p>{_text(" · ".join(about))}</p></header>\n"""
    # With these off, nothing in a reply can become a tag, a link or a request.
    markdown = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    depth = 0
    for step in (it for it in steps if not is_bare(it)):
        yield '<details class="inner"><summary class="aside">Its steps</summary>' * (
            step.depth - depth
        )
        yield "</details>" * (depth - step.depth)
        depth = step.depth
        yield _step(step, session.project, zone, markdown) + "\n"
    yield "</details>" * depth + "</html>\n"


def _step(step: SessionStep, project: str | None, zone: tzinfo | None, markdown: MarkdownIt) -> str:
    text = "(erased)" if step.text is None else step.text
    if step.kind in ("prompt", "command", "reply"):
        is_prose = step.kind == "reply" and len(text) <= _MARKDOWN_CHARS
        body = (
            markdown.render(_seen(text)) if is_prose else f'<div class="words">{_text(text)}</div>'
        )
        meta = (
            f"<b>{_text(wording.speaker(step))}</b> {local(step.time, zone):%H:%M} #{step.position}"
        )
        return f'<section class="{step.kind}"><div class="meta">{meta}</div>{body}</section>'
    if step.kind == "told":
        return '<p class="aside">It was told memories, which are left out here.</p>'
    if step.kind not in ("tool", "model"):
        said = {"compaction": "The conversation was compacted", "note": f"Remembered: {text}"}
        said |= {"set": f"Set {text}", "notice": wording.notice(step)}
        summary = f'<summary class="aside">{_text(said[step.kind][:300])}</summary>'
        return f"<details>{summary}<pre>{_text(text)}</pre></details>"
    name = f"{'' if step.ok else '✗ '}{step.name or text}{'' if step.ok else ' failed'}"
    seconds, output = step.seconds or 0, "" if step.diff and step.ok else wording.output_of(step)
    took = f' <span class="aside">{wording.duration(seconds)}</span>' if seconds >= 1 else ""
    summary = f"<b>{_text(name)}</b>{took} <code>{_text(wording.headline(step, project))}</code>"
    given = _diff(step.diff) if step.diff else _text(step.input or "")
    parts = "".join(f"<pre>{it}</pre>" for it in (given, _text(output)) if it)
    marks = ' class="failed"' * (not step.ok) + " open" * bool(step.diff and step.ok)
    return f"<details{marks}><summary>{summary}</summary>{parts}</details>"


def _diff(diff: str) -> str:
    tags = {"+": "ins", "-": "del"}
    return "".join(
        f"<{tag}>{_text(line)}</{tag}>" if (tag := tags.get(line[:1])) else f"{_text(line)}\n"
        for line in diff.split("\n")
    )


FORMS = {
    "html": Form(_PAGE_MARK, _page),
    "htm": Form(_PAGE_MARK, _page),
    "jsonl": Form('{"session":"', _lines),
}
