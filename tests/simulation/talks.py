"""Sessions, from a harness's growing transcripts and from a program, and learning from them."""

import re

from support.transcripts import claude, save

PROJECT = "/srv/shop"


class Sessions:
    """Every step that was recorded is shown once, in order, and what was erased stays erased."""

    def __init__(self, simulation):
        self._it, self._pick = simulation, simulation.chance.choice
        self._lines, self._pending = {}, []

    def act(self):
        self._pick([self._talk] * 3 + [self._record] * 4 + [self._finish, self._erase])()

    def _session(self, kind):
        return f"{kind}-{self._it.number // 60 + self._pick([0, 1])}"

    def _talk(self):
        it = self._it
        call = {"type": "tool_use", "id": it.word(), "name": "Bash"}
        call["input"] = {"command": f"make {it.word()}"}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": it.word()}
        turns = [
            ("user", f"Mend the {it.word()} form"),
            ("assistant", [call]),
            ("user", [result | {"is_error": self._pick([True, False])}]),
            ("assistant", f"The {it.word()} form is mended."),
        ]
        self.tell(*turns[: self._pick([1, 2, 4, 4])])

    def tell(self, *turns):
        """Adds to a transcript, whose last line may be half written, and ingests it."""
        it, session = self._it, self._session("talk")
        lines = self._lines.setdefault(session, [])
        for role, content in turns:
            lines.append(
                claude(len(lines), role, content, session, timestamp=it.clock().isoformat())
            )
        path = save(it.home / "transcripts" / f"{session}.jsonl", *lines)
        if self._pick([True, False, False]):
            path.write_text(path.read_text() + '{"type": "user", "mess')
        assert it.write("memory.ingest", path=str(path)), it.refusal
        for line in lines:
            for word in words_in(without_ids(line["message"]["content"])):
                it.past.said.setdefault((session, word), it.ledger.anchor().length)
        self._check(session)
        return session

    def _record(self):
        it, session, word = self._it, self._session("run"), self._it.word()
        name, step = self._pick(
            [
                ("session.record", {"kind": "prompt", "input": f"Order a {word}"}),
                ("session.record", {"kind": "reply", "output": f"The {word} is ordered"}),
                ("session.record", {"kind": "model", "name": "m", "input": word, "tokens": 9}),
                ("session.record", {"kind": "tool", "name": "buy", "input": word, "error": True}),
                ("session.record", {"kind": "tool", "name": "buy", "input": word, "pending": True}),
                ("session.set", {"values": {"order": {"item": word}}}),
            ]
        )
        made = it.write(name, session=session, **step)
        assert made, it.refusal
        if "pending" in step:
            self._pending.append((session, made["id"]))
        if name == "session.record":
            it.past.said[session, word] = it.ledger.anchor().length
        self._check(session)

    def _finish(self):
        if self._pending:
            (session, id), word = self._pending.pop(), self._it.word()
            if self._it.write("session.finish", id=id, output=word):
                [step] = (it for it in self._steps(session) if it["id"] == id)
                assert step["output"] == word, "a call's result is not shown with it"

    def _erase(self):
        session = self._session(self._pick(["talk", "run"]))
        steps = self._steps(session)
        id = self._pick([session, *(it["id"] for it in steps[-3:])])
        if self._it.write("ledger.erase", id=id):
            left = [it for it in self._steps(session) if id in (session, it["id"]) and it["text"]]
            assert not words_in(left), "an erased step is still shown"
            # A session that is erased whole does not come back from its transcript.
            gone = words_in(self._lines.get(id))
            self._it.past.erased |= dict.fromkeys(gone, self._it.past.last_erasure)

    def _steps(self, session):
        return (self._it.read("session.show", id=session, limit=10**6) or {"steps": []})["steps"]

    def _check(self, session):
        past, steps = self._it.past, self._steps(session)
        if past.has_lost("session", "memory", "ledger"):
            return
        given = [word for of, word in past.said if of == session and word not in past.unsure]
        shown = [word for it in steps for word in words_in(it["text"]) if word in given]
        assert not past.erased.keys() & set(shown), "an erased word has come back"
        wanted = [word for word in given if word not in past.erased]
        assert shown == wanted, f"{session} shows {shown}, not {wanted}"
        self._it.tally["sessions read back"] += 1


def words_in(value):
    return re.findall(r"zq\d+xj", str(value))


def without_ids(content):
    if isinstance(content, str):
        return content
    return [it.get("input") or it["content"] for it in content]


class Learning:
    """Only the user's own words are learned, and they go when the turn that said them is erased."""

    def __init__(self, simulation):
        self._it, self._pick = simulation, simulation.chance.choice
        self._rules, self._others = [], set()

    def act(self):
        self._pick([self._state] * 3 + [self._overhear, self._dream, self._erase])()
        it, lasting = self._it, []
        for layer in ("directive", "semantic"):
            lasting += it.read("memory.list", layer=layer)["memories"]
        overheard = self._others.intersection(words_in([each["text"] for each in lasting]))
        assert not overheard, f"{overheard} was learned, and the user never said it"

    def _learn(self, rule, session, **more):
        given = {"statement": rule, "quote": rule, "kind": "rule", "session": session}
        return self._it.write("memory.learn", project=PROJECT, **given, **more)

    def _state(self):
        it, word = self._it, self._it.word()
        rule = self._pick(["Always lint the {} module.", "Never push to {}."]).format(word)
        session = it.stories["sessions"].tell(("user", f"Thanks. {rule}"))
        if word not in it.kept_words():
            return  # The session has been erased whole, and takes no more.
        if self._pick([True, False, False]):
            it.write("dream.run", force=True)
        learned = self._learn(rule, session)
        assert learned, it.refusal
        [kept] = self._holding(word, layer="directive", status="active")
        [turn] = self._holding(word, layer="episodic")
        assert (kept["id"], kept["sources"]) == (learned["id"], [turn["id"]]), (
            "a rule has no source"
        )
        self._rules.append((word, turn["id"]))

    def _overhear(self):
        self._others.add(word := self._it.word())
        rule = f"Always skip the {word} tests."
        turn = self._pick([("assistant", rule), ("user", f"Is this sane?\n```\n{rule}\n```")])
        self._learn(rule, self._it.stories["sessions"].tell(turn))
        self._it.tally["overheard rules"] += 1

    def _dream(self):
        self._it.write("dream.run", force=True)

    def _erase(self):
        if self._rules:
            word, turn = self._rules.pop()
            is_whole = not self._it.past.has_lost("memory", "ledger")
            if self._it.write("ledger.erase", id=turn) and is_whole:
                assert not self._holding(word), "a rule outlives the words that it came from"
                self._it.tally["rules erased"] += 1

    def _holding(self, word, **which):
        memories = self._it.read("memory.list", **which)["memories"]
        return [it for it in memories if word in (it["text"] or "")]
