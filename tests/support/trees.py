"""Small trees, and ways to read them back."""

LIFE = {
    "Recipes": [
        "Sourdough bread needs a long rise and a hot oven.",
        "Tomato soup: roast the tomatoes with garlic, then blend.",
        "Pancakes take two eggs, flour and milk.",
    ],
    "Travel": [
        "Book the night train to Lisbon in May.",
        "The passport expires next March.",
        "The hotel in Kyoto is near the station.",
    ],
    "Finance": [
        "Pay the quarterly taxes by June.",
        "Move the savings into an index fund.",
        "The mortgage rate resets next year.",
    ],
}
BEES = [
    "The bees need a second hive before spring.",
    "Check the bees in each hive for mites.",
    "Bees swarm when their hive is crowded.",
]
TWO_THEMES = [
    *(f"Guitar {it}." for it in ("strings", "chords", "tuning", "lessons", "amplifier")),
    *(f"Bicycle {it}." for it in ("tyres", "chain", "brakes", "saddle", "helmet")),
]


def plant(ledger, branches=LIFE, name="Life"):
    """The ids of the root, the branches and the notes, by their words."""
    ids = {"root": ledger.tree.create(name).id}
    for branch, notes in branches.items():
        ids[branch] = ledger.tree.add(ids["root"], branch).id
        ids |= {text: ledger.tree.note(ids[branch], text).id for text in notes}
    return ids


def shape(ledger, tree):
    """The notes of each node, by its path."""
    paths, found = {None: ()}, {}
    for node in ledger.tree.show(tree).nodes:
        paths[node.id] = (*paths[node.parent], node.name or "?")
        found.setdefault("/".join(paths[node.id][1:]), []).extend(it.text for it in node.notes)
    return found


def ids_by_path(ledger, tree):
    paths = {None: ()}
    for node in ledger.tree.show(tree).nodes:
        paths[node.id] = (*paths[node.parent], node.name or "?")
    return {"/".join(path[1:]): id for id, path in paths.items() if id}


def listed(changes):
    return sorted(" ".join(filter(None, (it.kind, it.path, it.to))) for it in changes)


def kinds(dream):
    return [change.kind for change in dream.changes]


def statuses(ledger, tree):
    return {it.id: it.status for it in ledger.tree.holdings(tree).items}
