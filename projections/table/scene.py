"""One turn's context: who is here and what bears on them, most pressing first, within a budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from dreamledger.domain.table.characters.sheets import Sheet
from dreamledger.domain.table.notation import clock_of
from dreamledger.domain.table.state import Creature, is_present, roster
from dreamledger.domain.table.world.state import Fact
from dreamledger.projections.table import views
from dreamledger.projections.table.lore import Lore

BYTES_PER_TOKEN = 4
_LONGEST_LINE = 1200
_GIVE_UP_AFTER = 50

NOW = "Now"
HERE = "Who is here"
SECRET = "True, and secret: never contradict it, never reveal it"
BELIEVED = "False, but the player believes it: leave it uncorrected"
KNOWN = "Known: the character may reason from it"
SUSPECTED = "Suspected: the character may reason from it, and may be wrong"
DISPROVED = "Disproved: the player knows it to be false"
PLACE = "The place"
DM_LAYER = "The true map: never show it"
FRONTS = "In motion"
LOOPS = "Open loops"
DETAILS = "What they have"
_ORDER = (
    NOW,
    PLACE,
    HERE,
    DETAILS,
    KNOWN,
    SUSPECTED,
    DISPROVED,
    BELIEVED,
    SECRET,
    DM_LAYER,
    FRONTS,
    LOOPS,
)
_HEADINGS = {
    "true": SECRET,
    "false": BELIEVED,
    "known": KNOWN,
    "suspected": SUSPECTED,
    "disproved": DISPROVED,
}


class Scene(Struct, frozen=True):
    """`tokens` is an estimate, at four bytes each. `omitted` is the lines that did not fit."""

    text: str
    present: list[str]
    tokens: int
    omitted: int


def scene(lore: Lore, budget: int, usable: Callable[[Sheet], Iterable[str]]) -> Scene:
    campaign = lore.campaign
    here = [each for each in roster(lore.state, campaign) if is_present(each, campaign)]
    here = views.in_view(here, campaign, lore.view)
    names = {each.name for each in here}
    # A fact that is about nobody here, or about somewhere else, waits until it matters.
    facts = [
        (position, fact)
        for position, fact in reversed(lore.facts())
        if lore.view == "player"
        or (fact.creature in (None, *names) and fact.place in (None, campaign.place))
    ]
    if lore.view == "dm":
        facts.sort(key=lambda each: not (each[1].creature or each[1].place))
    guarded = [f for f in facts if lore.view == "dm" and f[1].visibility in ("true", "false")]
    told = [f for f in facts if lore.view == "player" or f[1].visibility not in ("true", "false")]
    page = _Page(budget * BYTES_PER_TOKEN)
    page.fill(_opening(lore, here))
    page.fill_facts(lore, guarded)
    page.fill(_surroundings(lore, here, usable))
    page.fill_facts(lore, told)
    text = "\n\n".join(
        "\n".join((f"## {heading}", *page.lines[heading]))
        for heading in _ORDER
        if heading in page.lines
    )
    tokens = -(-len(text.encode()) // BYTES_PER_TOKEN)
    return Scene(text, [each.name for each in here], tokens, page.omitted)


class _Page:
    def __init__(self, room: int) -> None:
        self.room, self.omitted = room, 0
        self.lines: dict[str, list[str]] = {}

    def add(self, heading: str, words: str) -> None:
        """One line each, so that nobody's text can pass for a heading."""
        words = " ".join(words.split())
        line = f"- {words[:_LONGEST_LINE]}{'…' * (len(words) > _LONGEST_LINE)}"
        cost = len(line.encode()) + 1 + (0 if heading in self.lines else len(heading) + 5)
        if cost > self.room:
            self.omitted += 1
        else:
            self.room -= cost
            self.lines.setdefault(heading, []).append(line)

    def fill(self, lines: Iterator[tuple[str, str]]) -> None:
        for line in lines:
            self.add(*line)

    def fill_facts(self, lore: Lore, facts: list[tuple[int, Fact]]) -> None:
        missed = self.omitted
        for done, each in enumerate(facts):
            if self.omitted - missed > _GIVE_UP_AFTER:
                self.omitted += len(facts) - done
                return
            fact = lore.fact(*each)
            if fact.text:
                words = f"({fact.about}) {fact.text}" if fact.about else fact.text
                if fact.visibility == "true" and fact.aliases:
                    words += f" (Do not say: {', '.join(fact.aliases)})"
                label = f" [{fact.id}]" if lore.view == "dm" and fact.visibility != "known" else ""
                self.add(_HEADINGS[fact.visibility], words + label)


def _opening(lore: Lore, here: list[Creature]) -> Iterator[tuple[str, str]]:
    state, campaign = lore.state, lore.campaign
    where = f", at {lore.place_name(campaign.place)}" if campaign.place else ""
    yield NOW, f"{campaign.name}, {clock_of(campaign.time)}{where}"
    if fight := views.fight_view(state, campaign, lore.view):
        order = ", ".join(f"{name} {total}" for name, total in fight.order.items())
        turn = f", {fight.turn}'s turn" if fight.turn else ""
        yield NOW, f"Round {fight.round}{turn}. Order: {order}"
    for owed in views.owed_by(state, campaign, here, lore.view):
        what = f"physical {owed.dice} ({owed.kind})" if owed.dice else f"{owed.kind} save"
        what = "save to end an effect, as its turn ends" if what == "effect save" else what
        yield NOW, f"{owed.who} owes a {what}" + (f", DC {owed.dc}" if owed.dc else "")
    for proposal in state.proposals.find_all(campaign.proposals).values():
        if lore.view == "dm" or not proposal.hidden:
            who = "owner" if proposal.hidden else "player"
            yield NOW, f"The ruling {proposal.id} ({proposal.op}) awaits the {who}"
    for each in sorted(here, key=lambda each: (each.sheet.kind != "pc", not each.vitals.hp)):
        it = views.creature_view(each, campaign, lore.view)
        zone = [f"zone: {it.zone}"] if it.zone else []
        parts = [views.hit_points(it), f"AC {it.ac}", *zone, *views.status(it), *views.supplies(it)]
        yield HERE, f"{it.name} ({it.kind}, run by the {it.run_by}): {'; '.join(parts)}"


def _surroundings(
    lore: Lore, here: list[Creature], usable: Callable[[Sheet], Iterable[str]]
) -> Iterator[tuple[str, str]]:
    campaign = lore.campaign
    if campaign.place and lore.knows(campaign.place):
        place = lore.place(campaign.place)
        if place.description:
            yield PLACE, place.description
        if ways := place.exits + ["somewhere unexplored"] * place.unexplored:
            yield PLACE, f"Ways out: {', '.join(ways)}"
        if layer := lore.place_words(campaign.place).get("dm_map"):
            yield DM_LAYER, layer
    for each in here:
        it = views.creature_view(each, campaign, lore.view)
        if looks := lore.looks(each):
            yield DETAILS, f"{it.name}: {looks}"
        attacks = [f"{name} {attack}" for name, attack in it.attacks.items()]
        lists = {
            "attacks": attacks,
            "spells": it.spells,
            "powers": [name for name in it.powers if name not in it.attacks],
            "features": it.features,
            "carries": views.carried(it),
        }
        if lore.view == "dm":
            sheet = each.sheet
            lists["features"] = [*dict.fromkeys((*it.features, *usable(sheet)))]
            lists["skills"] = [f"{name} {bonus:+}" for name, bonus in sheet.skills.items()]
            dc = sheet.casts_with and 8 + sheet.proficiency + sheet.modifier(sheet.casts_with)
            lists["spell DC"] = [str(dc)] * bool(dc)
        if it.life != "dead" and any(lists.values()):
            said = (f"{label} {', '.join(words)}" for label, words in lists.items() if words)
            yield DETAILS, f"{it.name}: {'; '.join(said)}"
    for front in lore.fronts():
        if front.filled < front.segments:
            agenda = f". Wants: {front.wants} Doing: {front.doing}" if front.wants else ""
            yield FRONTS, f"{front.name}, {front.clock}{'' if front.known else ', hidden'}{agenda}"
    for loop in lore.loops():
        yield LOOPS, loop
