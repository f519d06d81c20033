import pytest

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.memory.events import MemoryObserved
from dreamledger.domain.trees import commands
from dreamledger.domain.trees.events import (
    IdeaHeld,
    ItemPinned,
    NodeAdded,
    NodeDeleted,
    NodeMoved,
    NodeRenamed,
    NoteDismissed,
    NotePlaced,
)
from support.decider import given, id_at, like

ROOT, TRAVEL, ASIA, OTHER_TREE, IDEA = 1, 2, 3, 4, 5
TREES = (
    NodeAdded(None),
    NodeAdded(ROOT),
    NodeAdded(TRAVEL),
    NodeAdded(None),
    MemoryObserved("semantic", "user", None),
    IdeaHeld(IDEA, ROOT, "raw_idea", ()),
)


def add(name):
    return lambda state, call: [commands.add(ROOT, name)]


def rename(node):
    return lambda state, call: [commands.rename(state, node, "New")]


def move(item, parent):
    return lambda state, call: commands.move(state, *commands.named(state, id_at(item)), parent)


def pin(item):
    return lambda state, call: commands.pin(*commands.named(state, id_at(item)), True)


def delete(nodes, notes=(), recursive=False):
    command = commands.Delete(id_at(nodes[0]), recursive)
    return lambda state, call: commands.delete(command, nodes, notes)


def find_waiting(state, call):
    commands.unplaced(state, id_at(IDEA))
    return []


def test_a_name_is_tidied_and_cannot_be_blank():
    given(*TREES).when(add(" Far \n east ")).then(Draft(NodeAdded(ROOT), {"name": "Far east"}))
    given(*TREES).when(add(" \n")).then_refused("invalid_argument")


@pytest.mark.parametrize("by, causes", [("caller", (2,)), ("dream", ())])
def test_a_new_name_follows_from_the_node_unless_a_dream_made_it(by, causes):
    given(NodeAdded(None), NodeAdded(ROOT, by)).when(rename(2)).then(
        Draft(NodeRenamed(2, "caller"), {"name": "New"}, causes)
    )


def test_a_node_moves_unless_it_is_there_already():
    story = given(*TREES)
    story.when(move(ASIA, ROOT)).then(like(NodeMoved, node=ASIA, origin=TRAVEL, parent=ROOT))
    story.when(move(ASIA, ROOT)).then_nothing()


@pytest.mark.parametrize("node", [ROOT, TRAVEL, ASIA])
def test_a_node_cannot_go_under_itself(node):
    given(*TREES).when(move(node, ASIA)).then_refused("cycle")


def test_nothing_moves_to_another_tree():
    given(*TREES).when(move(ASIA, OTHER_TREE)).then_refused("other_tree")


def test_an_idea_that_is_moved_no_longer_waits():
    story = given(*TREES)
    story.when(find_waiting).then_nothing()
    story.when(move(IDEA, ASIA)).then(like(NotePlaced, note=IDEA, origin=None, node=ASIA))
    story.when(find_waiting).then_refused("not_waiting")


def test_an_idea_is_pinned_once_and_only_when_it_is_placed():
    story = given(*TREES)
    story.when(pin(IDEA)).then_refused("not_placed")
    story.given(move(IDEA, ASIA)).when(pin(IDEA)).then(ItemPinned(IDEA, True))
    story.when(pin(IDEA)).then_nothing()


def test_a_branch_is_deleted_from_its_leaves_up_and_only_on_request():
    story = given(*TREES, move(IDEA, ASIA))
    story.when(delete([TRAVEL, ASIA], [IDEA])).then_refused("not_empty", "recursive")
    story.when(delete([TRAVEL, ASIA], [IDEA], recursive=True)).then(
        NoteDismissed(IDEA), NodeDeleted(ASIA, "caller"), NodeDeleted(TRAVEL, "caller")
    )


@pytest.mark.parametrize("into, fate", [(None, "deleted"), (ROOT, f"merged into {id_at(ROOT)}")])
def test_a_node_that_is_gone_says_what_became_of_it(into, fate):
    given(*TREES, NodeDeleted(ASIA, "dream", into)).when(pin(ASIA)).then_refused("not_found", fate)
