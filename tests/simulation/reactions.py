"""Hits, and the reactions that answer them, at a table of their own."""

AT = {"campaign": "duel"}
ANSWERS = {"mage": "Shield", "thief": "Uncanny Dodge", "monk": "Deflect Attacks"}
SHEETS = {
    "mage": {"classes": {"wizard": 9}, "spells": ["Shield"]},
    "thief": {"classes": {"rogue": 5}},
    "monk": {"classes": {"monk": 3}},
    "ogre": {"attacks": {"club": "+1 3d6 bludgeoning"}},
}


class Reactions:
    """A reaction spares what its rule says, and no hit is answered twice."""

    def __init__(self, simulation):
        self._it, self._pick = simulation, simulation.chance.choice

    def act(self):
        it, who = self._it, self._pick(list(ANSWERS))
        if not self._is_set():
            return
        if self._pick([True, False, False]):
            it.write("table.temp_hp", target=who, amount=4, ruling=True, reason="a ward", **AT)
        before = self._points(who)
        hit = it.write("table.attack", who="ogre", target=who, **AT)
        taken, answer = before - self._points(who), {"who": who, "with": ANSWERS[who], **AT}
        answered = it.write("table.react", **answer)
        if not hit or not hit["success"]:
            assert not answered or not hit, "a miss was answered"
        elif who in hit["reactions"] and not it.past.has_lost("table"):
            assert answered, f"a reaction was offered, and then refused: {it.refusal}"
            now = before - self._points(who)
            right = {
                "mage": [0 if hit["total"] < hit["dc"] + 5 and not hit["critical"] else taken],
                "thief": [taken // 2],
                "monk": [max(taken - 3 - face, 0) for face in range(1, 11)],
            }
            assert now in right[who], f"{ANSWERS[who]} left {now} of {taken} damage"
            assert not it.write("table.react", **answer), "a hit was answered twice"
            it.tally[f"{ANSWERS[who]} spared some"] += now < taken

    def _is_set(self):
        it = self._it
        if set(SHEETS) - set(self._creatures()):
            it.write("table.open", **AT)
            for name, sheet in SHEETS.items():
                it.write("table.add", name=name, max_hp=200, ac=10, **sheet, **AT)
        if any(each["hp"] < 50 for each in self._creatures().values()):
            it.write("table.wait", duration="1d", **AT)
            it.write("table.rest", kind="long", **AT)
            return False
        return set(SHEETS) <= set(self._creatures())

    def _creatures(self):
        return (self._it.read("table.state", **AT) or {"creatures": {}})["creatures"]

    def _points(self, who):
        return (it := self._creatures()[who])["hp"] + it["temp_hp"]
