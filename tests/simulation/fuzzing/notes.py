"""What people keep in Markdown: notes, their links and front matter, and files of rules."""

import re
import shutil

from fuzzing.scratch import copies, never_refused, saved, valid

from dreamledger.adapters.trees import markdown
from dreamledger.adapters.trees.links import Links
from dreamledger.adapters.web import reading
from dreamledger.projections import front_matter, prose
from dreamledger.projections.sagas.procedures import steps_in
from support.vaults import PAGES, contents

NOTES = [
    *filter(None, list(PAGES.values())[:12]),
    "\ufeff#  Home  ##\r\nSee [[Garden/Roses]].  \r\n<!-- next note -->\r\n\r\n## A\r\nNo end",
    "<private>a\n# Hidden\nb</private>\n\n# Lock\npassword: hunter2Xy9!\n\n1. Oil it\n   - twice\n",
]
LINKS = (
    '![[Kitchen/Leek soup#Base|the base]] [[Pans]] [it](../Kitchen/Leek%20soup.md#base "Title")\n'
    '[it](<Kitchen/Leek soup.md>) `[[Pans]]` <img src="./a.png">\n[it]: /Kitchen/Pans.md\n'
)


def fuzz_links(home):
    same = {it: it for it in [("Garden", "Index.md"), ("Garden", "a.png"), ("Kitchen", "Pans.md")]}
    soup, here = ("Kitchen", "Leek soup.md"), ("Garden", "Index.md")
    still, moved = (same | {soup: it} for it in (soup, ("Food", "Soups", "Potage (thick).md")))

    def run(text):
        text = valid(text)
        assert Links(still, still.values()).followed(text, here, here) == text, "nothing had moved"
        links = Links(moved, moved.values())
        assert links.followed(text, here, here).count("\n") == text.count("\n")
        links.followed(text, here, ("Index.md",))

    return [LINKS], run


def fuzz_front_matter(home):
    def run(text):
        top, rest = front_matter.parted(text := valid(text))
        assert top + rest == text
        assert all(isinstance(it, str) for pair in front_matter.fields(top) for it in pair)
        list(prose.properties(top))
        list(prose.labels(top))

    more = (
        "---\nname: &a 'x: y'\ntags: [a, {b: *a}]\nabout: |\n  Two\n  lines\n? k\n: !!str v\n...\n"
    )
    return [*NOTES[:5], more], run


def fuzz_markdown(home):
    """A note is taken apart, and put together again byte for byte."""

    def run(text):
        reading.markdown(valid(text))
        prose.plain(valid(text))
        steps_in(valid(text))
        content = text.encode(errors="surrogatepass")
        try:
            page = markdown.parse(("a.md",), content)
        except markdown.Unfit:
            return
        source = markdown.Source.of(page)
        whole = "".join(map("".join, zip(source.gaps, [*source.bodies, ""], strict=True)))
        assert markdown.encoded(whole, page.encoding) == content, "a note would be written wrongly"
        markdown.rebuilt(page.path, page.parts, page.layout)

    return NOTES, run


def fuzz_vaults(home):
    copy = copies(home)

    def run(text):
        shutil.rmtree(vault := home / "V", ignore_errors=True)
        saved(vault.parent, "V/Note.md", text)
        saved(vault, "Other.md", "See [[Note]].")
        with copy() as ledger, never_refused("one note stops a whole vault"):
            before = contents(vault)
            ledger.tree.import_(vault)
            assert not ledger.tree.sync("V").written, "a sync would change what nobody changed"
            last = ledger.tree.show("V").nodes[-2]
            ledger.tree.note(last.id, "Zanzibarqux")
            ledger.tree.sync("V")
            again, after = ledger.tree.sync("V"), contents(vault)
            assert not again.taken_in + again.written, "a sync does not settle"
            assert b"".join(after.values()).replace(b"\0", b"").count(b"Zanzibarqux") == 1
            was, now = (set(re.findall(rb"\w+", it["Note.md"])) for it in (before, after))
            assert was <= now, f"{was - now} is lost"

    return NOTES, run


def fuzz_rules(home):
    copy = copies(home)
    saved(home, "shop/docs.md", "Use tabs.")

    def run(text):
        path = saved(home, "shop/CLAUDE.md", text)
        with copy() as ledger, never_refused("a file of rules must be read or skipped"):
            ledger.memory.ingest(path)
            assert not ledger.memory.ingest(path).added, "a second run added something"
            ledger.memory.brief(project=str(path.parent))

    rules = "---\npaths:\n  - src/**\n---\n# Rules\n- Never push to main\n\nSee @docs.md `@x.md`\n"
    return [rules] * 4 + NOTES[-4:], run
