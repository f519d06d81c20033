"""Wikilinks and Markdown links, found as Obsidian finds them, and made to follow their files."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal
from urllib.parse import quote, unquote

from dreamledger.features.trees.ports import Steps
from dreamledger.projections.prose import code_spans

_LINK = re.compile(
    r"""\[\[[ ]*+(?P<wiki>[^\[\]|#\r\n]{1,600}?)[ ]*+(?=\]\]|\\?\||\#)
    | (?:\]\(|^[ ]{0,3}\[(?!\^)[^\]\r\n]{1,300}\]:)[ ]*+
      (?:<(?P<angled>[^<>#\r\n]{1,600})
      | (?P<bare>(?:[^\s()<#]|\([^\s()]{0,200}\)|[ ](?![ "'(]|$)){1,600}+))
    | \b(?:src|href)="(?P<html>[^"#\r\n]{1,600})""",
    re.VERBOSE | re.MULTILINE,
)
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:(?! )|//")
_BREAKS_A_LINK = re.compile(r"""[\s%#?()<>\[\]"]""")

Form = Literal["relative", "rooted", "short"]


def folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


class _Files:
    def __init__(self, paths: Iterable[Steps]) -> None:
        self._exact = {"/".join(it): it for it in sorted(paths, key=lambda it: (len(it), it))}
        self._folded = {folded(text): it for text, it in self._exact.items()}
        self.named = defaultdict[str, list[Steps]](list)
        for it in self._exact.values():
            self.named[folded(it[-1])].append(it)

    def find(self, target: str, source: Steps, is_wiki: bool) -> tuple[Steps, Form] | None:
        for name in (f"{target}.md", target, f"{target}.markdown"):
            near = posixpath.normpath(posixpath.join(*source[:-1], name))
            tries: list[tuple[str, Form]] = [(near, "relative"), (name.lstrip("/"), "rooted")]
            is_explicit = name.startswith(("./", "../"))
            for path, form in tries[:1] if is_explicit else tries[:: -1 if is_wiki else 1]:
                if found := self._exact.get(path) or self._folded.get(folded(path)):
                    return found, form
            ending = folded(f"/{name}")
            alike = self.named.get(ending.rpartition("/")[2], ())
            if ends := [it for it in alike if folded("/".join(it)).endswith(ending)]:
                return min(ends, key=lambda it: it[: len(source) - 1] != source[:-1]), "short"
        return None


class Links:
    """`moves` has the new path of each file that there was, and `after` all that there will be."""

    def __init__(self, moves: Mapping[Steps, Steps], after: Iterable[Steps]) -> None:
        self._moves, self._before, self._after = moves, _Files(moves), _Files(after)

    def followed(self, text: str, was_in: Steps, is_in: Steps) -> str:
        """A link that led nowhere, or that still leads where it did, is left as it is."""
        code = cache(lambda: code_spans(text.replace("\r\n", " \n").replace("\r", "\n")))

        def follow(link: re.Match[str]) -> str:
            kind = link.lastgroup or ""
            target = self._target(link[kind], kind, was_in, is_in)
            if target is None or any(start <= link.start() < end for start, end in code()):
                return link[0]
            return (
                text[link.start() : link.start(kind)] + target + text[link.end(kind) : link.end()]
            )

        return _LINK.sub(follow, text)

    def _target(self, written: str, kind: str, was_in: Steps, is_in: Steps) -> str | None:
        is_wiki = kind == "wiki"
        target = written if is_wiki else unquote(written)
        found = None if _SCHEME.match(target) else self._before.find(target, was_in, is_wiki)
        if found is None:
            return None
        (old, form), new = found, self._moves[found[0]]
        now = self._after.find(target, is_in, is_wiki)
        # A path that was exact stays exact, since only Obsidian makes do with the end of one.
        is_a_name = is_wiki and "/" not in target
        if now and now[0] == new and (is_a_name or form in (now[1], "short")):
            return None
        path = "/".join(new)
        if target.startswith(("./", "../")) or (form == "relative" and not is_wiki):
            path = posixpath.relpath(f"/{path}", "/" + "/".join(is_in[:-1]))
            path = "./" * (target[0] == "." and not path.startswith("../")) + path
        elif "/" not in target and len(self._after.named[folded(new[-1])]) == 1:
            path = new[-1]
        else:
            path = "/" * target.startswith("/") + path
        if not folded(target).endswith(folded(old[-1])):
            path = path.removesuffix(".md")
        if is_wiki or (kind == "angled" and target == written):
            return path
        return _BREAKS_A_LINK.sub(lambda it: quote(it[0]), path)
