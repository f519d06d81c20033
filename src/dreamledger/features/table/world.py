"""Operations on a campaign's canon, places and rules."""

from __future__ import annotations

from dreamledger.domain.table import commands
from dreamledger.domain.table.world import canon, fronts, places, travel
from dreamledger.engine.operations import EVERYONE, OWNER, Operations, created, reads, writes
from dreamledger.features.table import library, sessions, views
from dreamledger.features.table.play import playing
from dreamledger.features.table.replies import played


class CanonOperations(Operations, group="canon"):
    """Keep what is true apart from what the player knows."""

    establish = writes(
        canon.Establish,
        playing(canon.establish, created),
        "Make something canon, and say who knows it.",
    )
    reveal = writes(
        canon.Reveal,
        playing(canon.reveal, played),
        "Tell the player a secret, or settle a suspicion or a false belief.",
    )
    list = reads(views.Look, views.canon, "List the canon.", EVERYONE)


class WorldOperations(Operations, group="world"):
    """Places, maps, and fronts with clocks."""

    place = writes(
        places.Describe, playing(places.describe, played), "Make a place, or add to one."
    )
    travel = writes(travel.Travel, playing(travel.travel, played), "Take the party to a place.")
    map = reads(commands.AtTable, views.players_map, "Show the player's map.", EVERYONE)
    front = writes(
        fronts.MakeFront,
        playing(fronts.make_front, played),
        "Set an agenda in motion, with a clock.",
    )
    tick = writes(
        fronts.Tick,
        playing(fronts.tick, played),
        "Move a front's clock because of something that happened.",
    )
    write = writes(
        commands.AtTable,
        sessions.write_world,
        "Write the campaign's whole world folder anew.",
        OWNER,
    )


class LibraryOperations(Operations, group="library"):
    """Rules to look up, with their monsters and spells."""

    import_ = writes(
        library.ImportLibrary,
        library.import_library,
        "Bring in rules written in Markdown, and pin them to the campaign.",
        OWNER,
    )
    search = reads(
        library.Search, library.search, "Look up a rule, a spell or a monster.", EVERYONE
    )
