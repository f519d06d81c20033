"""Plausible operations of every domain, chosen at random. Many are refused, which is part of it."""

FACTS = [
    "The {w} API listens on port 8080",
    "The {w} API now listens on port 9090",
    "The {w} API listens on port 7070",
    "Maria owns the {w} service",
    "The {w} service is owned by Maria",
    "Thanks! Never commit directly to {w}. What next?",
    "東京の {w} について?",
    "I should fix the {w} roof",
]
NAMES = ["ash", "birch", "rat"]


class Moves:
    def __init__(self, simulation):
        self._it, self._chance = simulation, simulation.chance
        self.ids, self.words = {}, []

    def act(self):
        domain = self._chance.choice([self._memory] * 3 + [self._table] * 3 + [self._rest] * 2)
        name, arguments = self._chance.choice(domain())
        if domain == self._table:
            arguments = arguments | {"campaign": "keep"}
        if result := self._it.write(name, **arguments):
            self.learn(name, result)

    def learn(self, name, result):
        """Later moves name what earlier ones made."""
        kind = {
            "memory.observe": "memory",
            "memory.correct": "memory",
            "memory.propose": "memory",
            "quest.open": "quest",
            "tree.create": "tree",
            "tree.add": "node",
            "tree.note": "note",
            "tree.place": "note",
            "canon.establish": "fact",
            "dream.run": "dream",
            "tree.dream": "dream",
            "table.damage": "delta",
            "table.narrate": "memory",
            "table.roll": "roll",
            "table.check": "roll",
            "saga.generate": "saga",
        }.get(name)
        if id := result.get("roll" if kind == "roll" else "id"):
            self.ids.setdefault(kind, []).append(id)
        if kind == "dream":
            self.ids["dream"] += [change["id"] for change in result["changes"][:1]]

    def word(self):
        """A word that is nowhere else, or a recent one, so that memories repeat and conflict."""
        if not self.words or self._chance.random() < 0.4:
            self.words.append(self._it.word())
        return self._chance.choice(self.words[-2:])

    def id(self, *kinds):
        known = [id for kind in kinds for id in self.ids.get(kind, [])[-4:]]
        return self._chance.choice(known or ["1-0000000000"])

    def _memory(self):
        pick, w, id = self._chance.choice, self.word(), self.id("memory")
        where = {"session": pick(["a", "b", "c"]), "project": pick([None, None, "shop"])}
        return [
            *[("memory.observe", {"text": pick(FACTS).format(w=w), **where})] * 9,
            ("memory.recall", {"query": f"{w} port"}),
            ("memory.brief", where),
            ("memory.dossier", {"entity": w}),
            ("memory.correct", {"id": id, "text": f"The {w} is blue"}),
            ("memory.move", {"id": id, "layer": pick(["semantic", "directive", "episodic"])}),
            ("memory.propose", {"text": f"Always lint {w}"}),
            (f"memory.{pick(['pin', 'archive', 'restore', 'resolve', 'approve'])}", {"id": id}),
            *[("dream.run", {"force": True})] * 3,
            ("dream.undo", {"id": self.id("dream")}),
            ("ledger.erase", {"id": self.id("memory", "quest", "note", "fact", "delta", "saga")}),
            ("ledger.erase", {"id": pick(["a", "shop", self.id("memory"), self.id("node")])}),
        ]

    def _table(self):
        pick, w = self._chance.choice, self.word()
        who, other, n = pick(NAMES), pick(NAMES), self._chance.randint(1, 9)
        ruled = {"target": who, "ruling": True, "reason": f"the {w}"}
        sheet = {"max_hp": 40, "ac": 11, "classes": {"wizard": 3}, "hidden": who == "rat"}
        return [
            *[("table.open", {})] * 3,
            *[("table.add", {"name": who, "zone": "hall", **sheet})] * 3,
            ("table.close", {"summary": f"We met the {w}", "loops": [f"Who is {w}?"]}),
            ("table.roll", {"dice": "2d6+1", "reason": w}),
            (
                "table.check",
                {
                    "who": who,
                    "task": f"climb {w}",
                    "ability": "dex",
                    "dc": 12,
                    "failure_effects": ["1d4 cold", "prone"],
                },
            ),
            ("table.attack", {"who": who, "target": other, "damage": "1d8 fire", "ability": "str"}),
            (
                "table.area",
                {
                    "zone": "hall",
                    "ability": "dex",
                    "dc": 12,
                    "reason": w,
                    "failure_effects": ["2d6 fire"],
                    "success_effects": ["half"],
                },
            ),
            ("table.damage", {"target": who, "roll": self.id("roll"), "type": "cold", "reason": w}),
            ("table.damage", {"amount": 3 * n, "type": "fire", **ruled}),
            (pick(["table.heal", "table.temp_hp"]), {"amount": n, **ruled}),
            ("table.condition", {"name": "poisoned", "duration": "1m", **ruled}),
            ("table.cast", {"who": who, "spell": "Web", "slot": 2, "concentration": True}),
            (pick(["table.save", "table.death_save", "table.reveal"]), {"who": who}),
            (pick(["table.initiative", "table.next", "table.next", "table.end_fight"]), {}),
            ("table.rest", {"kind": pick(["short", "long"])}),
            ("table.correct", {"id": self.id("delta"), "reason": w}),
            ("table.narrate", {"text": f"The {w} creaks."}),
            (
                "canon.establish",
                {"text": f"The {w} is cursed", "visibility": pick(["true", "known"])},
            ),
            ("canon.reveal", {"id": self.id("fact")}),
        ]

    def _rest(self):
        pick, w, tree = self._chance.choice, self.word(), self.id("tree")
        node, log = self.id("tree", "node"), [f"Error: {w} is blocked"] * 2 + ["Went round"]
        return [
            ("quest.open", {"title": f"Fix the {w} roof", "due": pick(["2h", "3d", None])}),
            (f"quest.{pick(['complete', 'tend', 'abandon'])}", {"id": self.id("quest")}),
            ("progress.record", {"event": pick(["calendar", "contacts", "cloud"])}),
            ("saga.generate", {"agent": "scout", "success": pick([True, False]), "log": log}),
            ("tree.add", {"parent": node, "name": pick(["Roofs", "Ports", w])})
            if "tree" in self.ids
            else ("tree.create", {"name": "Ideas"}),
            ("tree.add", {"parent": tree, "name": pick(["Roofs", "Ports", w])}),
            ("tree.note", {"node": node, "text": pick(FACTS).format(w=w)}),
            ("tree.place", {"tree": tree, "text": pick(FACTS).format(w=w)}),
            ("tree.move", {"id": self.id("note", "node"), "parent": node}),
            *[("tree.dream", {"tree": tree, "force": True})] * 2,
        ]
