"""The table over MCP: short tools, and replies that hold what changed."""

from __future__ import annotations

from typing import Any

from dreamledger.adapters.pool import Pool

GROUPS = ("table", "canon", "world", "library", "quest")

_EXPLAINED = frozenset(
    """again attacks bonus choice failure_effects features found powers prepare
    rider success_effects""".split()
)
"""The others speak for themselves, or the contract explains them."""
_SHORT_ENUM = 4
_CHANGING = """hp max_hp temp_hp ac life conditions exhaustion concentration effects zone hidden
    inspiration""".split()
_BY_EVENT = {
    "table.cast": ("slots", "pact_slots", "uses"),
    "table.spent": ("slots", "pact_slots", "uses", "hit_dice"),
    "table.restored": ("slots", "pact_slots", "uses"),
    "table.rested": ("slots", "pact_slots", "uses", "hit_dice"),
    "table.item_changed": ("items",),
    "table.gear_changed": ("attacks",),
    "table.save_settled": ("death_saves",),
    "table.fight_ended": ("xp",),
    "table.added": ("attacks", "powers", "uses", "spells"),
}


def short_schema(schema: Any, name: str = "") -> Any:
    """A refusal lists the values that an argument takes, and says what each is for."""
    if not isinstance(schema, dict):
        return schema
    dropped = {"minimum", "minItems", "propertyNames"}
    dropped |= set() if name in _EXPLAINED else {"description"}
    dropped |= {"enum"} if len(schema.get("enum", ())) > _SHORT_ENUM else set()
    dropped |= set() if name else {"additionalProperties"}
    kept = {key: short_schema(it, key) for key, it in schema.items() if key not in dropped}
    if "properties" in schema:
        kept["properties"] = {
            key: short_schema(it, key) for key, it in schema["properties"].items()
        }
    return kept


def arguments_of(schema: dict[str, Any]) -> str:
    """For one who has got them wrong."""
    said = ((name, it.get("description")) for name, it in schema["properties"].items())
    return "".join(f"\n{name}: {words}" for name, words in said if words)


def campaign_in_play(pool: Pool) -> dict[str, str]:
    """A game master's promise is made at its table, whether or not it says so."""
    found = pool.answer("agent", "ledger.browse", {"list": "campaigns"})["result"].campaigns
    names = [it.name for it in found if it.session]
    return {"campaign": names[0]} if len(names) == 1 else {}


def what_changed(reply: dict[str, Any]) -> dict[str, Any]:
    """Of each creature, how it is and what the command touched. `state` has the rest."""
    if "events" not in reply or "creatures" not in reply:
        return reply
    types = {it["type"] for it in reply["events"]}
    fields = {*_CHANGING, *(it for type in types for it in _BY_EVENT.get(type, ()))}
    creatures = {
        name: {key: it for key, it in creature.items() if key in fields and (it or key == "hp")}
        for name, creature in reply["creatures"].items()
    }
    shown = [
        it
        for it in reply["events"]
        if it.get("summary") and (it["type"] != "table.declared" or reply["status"] != "applied")
    ]
    events = [{key: it for key, it in each.items() if it} for each in shown]
    if reply.get("fight") and "table.order_set" not in types:
        del reply["fight"]["order"]
    return {
        key: it
        for key, it in (reply | {"creatures": creatures, "events": events}).items()
        if it not in ([], {})
    }
