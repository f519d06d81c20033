"""Operations on a campaign's canon, places and rules."""

from __future__ import annotations

from dreamledger.domain.table import commands
from dreamledger.domain.table.world import canon, fronts, places, travel
from dreamledger.engine.operations import EVERYONE, OWNER, Operation
from dreamledger.engine.operations import OWNER_AND_AGENT as DM
from dreamledger.engine.results import Created
from dreamledger.features.table import library, reads, sessions
from dreamledger.features.table.play import Played, created, played, playing
from dreamledger.projections.table.lore import Canon, Map

GROUPS = {
    "canon": "Keep what is true apart from what the player knows.",
    "world": "Places, maps, and fronts with clocks.",
    "library": "Rules to look up, with their monsters and spells.",
}

ESTABLISH = Operation(
    "canon.establish", "Make something canon, and say who knows it.",
    canon.Establish, Created, playing(canon.establish, created), "write", DM,
)  # fmt: skip
REVEAL = Operation(
    "canon.reveal", "Tell the player a secret, or settle a suspicion or a false belief.",
    canon.Reveal, Played, playing(canon.reveal, played), "write", DM,
)  # fmt: skip
FACTS = Operation(
    "canon.list", "List the canon.",
    reads.Look, Canon, reads.canon, "read", EVERYONE,
)  # fmt: skip
PLACE = Operation(
    "world.place", "Make a place, or add to one.",
    places.Describe, Played, playing(places.describe, played), "write", DM,
)  # fmt: skip
TRAVEL = Operation(
    "world.travel", "Take the party to a place.",
    travel.Travel, Played, playing(travel.travel, played), "write", DM,
)  # fmt: skip
MAP = Operation(
    "world.map", "Show the player's map.",
    commands.AtTable, Map, reads.players_map, "read", EVERYONE,
)  # fmt: skip
FRONT = Operation(
    "world.front", "Set an agenda in motion, with a clock.",
    fronts.MakeFront, Played, playing(fronts.make_front, played), "write", DM,
)  # fmt: skip
TICK = Operation(
    "world.tick", "Move a front's clock because of something that happened.",
    fronts.Tick, Played, playing(fronts.tick, played), "write", DM,
)  # fmt: skip
WRITE = Operation(
    "world.write", "Write the campaign's whole world folder anew.",
    commands.AtTable, sessions.Written, sessions.write_world, "write", OWNER,
)  # fmt: skip
IMPORT_LIBRARY = Operation(
    "library.import", "Bring in rules written in Markdown, and pin them to the campaign.",
    library.ImportLibrary, library.Pinned, library.import_library, "write", OWNER,
)  # fmt: skip
SEARCH = Operation(
    "library.search", "Look up a rule, a spell or a monster.",
    library.Search, library.Found, library.search, "read", EVERYONE,
)  # fmt: skip
