"""A folder of notes that its user edits, beside a tree that is edited, dreamt on and synced."""

from collections import Counter

from talks import words_in

from support.vaults import contents, write

SECRET = "password: hunter2Xy9!"


class Vault:
    """No word is lost or doubled, on either side, and a secret stays in the user's file."""

    def __init__(self, simulation):
        self._it, self._pick = simulation, simulation.chance.choice
        self._folder, word = simulation.home / "Vault", simulation.word
        self._has_secret, self._rewinds, self._ideas = True, 0, set()
        write(
            self._folder,
            {
                "Home.md": f"{word()} and [[Garden/Roses]]\n",
                "Garden/Roses.md": f"# Pruning\r\n{word()}\r\n\r\n## Later\r\n{word()}\r\n",
                "Garden/Shed.md": f"{word()}\n\n# Lock\n{SECRET}\n",
                "Work/Plans/Spring.md": word(),
            },
        )
        self._typed, self._may_repeat = set(self._on_disk()), set()

    def act(self):
        it = self._it
        if it.rewinds != self._rewinds:
            # An earlier ledger has forgotten its ideas, or that it has written them already.
            self._may_repeat |= self._typed | self._ideas
            self._rewinds, self._ideas = it.rewinds, set()
        if not (shown := it.read("tree.show", node="Vault")):
            it.write("tree.import", folder=str(self._folder))
        else:
            self._pick([self._type, self._arrange, self._arrange, self._sync])(shown["nodes"])
        self._check(self._on_disk(), self._typed, "the folder")
        files = b"".join(contents(self._folder).values()).decode()
        assert SECRET in files or not self._has_secret, "a sync has masked the user's own file"

    def _type(self, _):
        word, files = self._it.word(), sorted(self._folder / it for it in contents(self._folder))
        file, how = self._pick(files), self._pick(["add", "add", "new", "rename", "remove"])
        self._it.last = how, file
        if how == "rename":
            file.rename(self._pick(files).with_name(f"Moved {self._it.number}.md"))
        elif how == "remove" and len(files) > 3:
            self._typed -= set(words_in(text := file.read_text()))
            self._has_secret &= SECRET not in text
            file.unlink()
        else:
            file = file.with_name(f"New {self._it.number}.md") if how == "new" else file
            with file.open("a") as end:
                end.write(self._pick([f" {word}", f"\n\n## More\n{word}\n"]))
            self._typed.add(word)

    def _arrange(self, nodes):
        it, word, node = self._it, self._it.word(), self._pick(nodes)["id"]
        item = self._pick([*nodes, *(note for each in nodes for note in each["notes"])])["id"]
        name, arguments = self._pick(
            [
                *[("tree.note", {"node": node, "text": f"An idea, and no more. It is {word}"})] * 2,
                *[("tree.move", {"id": item, "parent": node})] * 2,
                (
                    "tree.rename",
                    {"node": self._pick(nodes[1:] or [{"id": ""}])["id"], "name": "Shed"},
                ),
                ("tree.add", {"parent": node, "name": self._pick(["Garden", "Work", "Travel"])}),
                ("tree.dream", {"tree": "Vault", "force": True}),
                ("tree.import", {"folder": str(self._folder)}),
            ]
        )
        if it.write(name, **arguments) and name == "tree.note":
            self._ideas.add(word)

    def _sync(self, _):
        it, before = self._it, contents(self._folder)
        if not (synced := it.write("tree.sync", tree="Vault")):
            return
        self._check(self._on_disk(), self._typed | self._ideas, "the folder")
        nodes = it.read("tree.show", node="Vault")["nodes"]
        in_tree = Counter(words_in([note["text"] for each in nodes for note in each["notes"]]))
        if not it.past.has_lost("tree", "memory"):  # A note that was lost stays out, as if erased.
            self._check(in_tree, self._typed | self._ideas, "the tree")
        again = it.read("tree.sync", tree="Vault", dry_run=True)
        assert not again["taken_in"] + again["written"], f"a second sync has more to do: {again}"
        it.tally["syncs that wrote"] += bool(synced["written"])
        if synced["written"] and self._pick([True, False, False]):
            assert it.read("tree.sync", tree="Vault", undo=True), it.refusal
            assert contents(self._folder) == before, "an undone sync left other files"
            it.tally["syncs undone"] += 1
        else:
            self._typed, self._ideas = self._typed | self._ideas, set()

    def _on_disk(self):
        return Counter(words_in([it.decode().split() for it in contents(self._folder).values()]))

    def _check(self, counts, words, where):
        lost = sorted(it for it in words if not counts[it])
        assert not lost, f"{where} has lost {lost}"
        doubled = sorted(it for it in words - self._may_repeat if counts[it] > 1)
        assert not doubled, f"{where} has {doubled} twice"
