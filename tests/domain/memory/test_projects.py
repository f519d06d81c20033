import pytest

from dreamledger.domain.memory.events import ProjectNamed, ProjectSeen
from dreamledger.domain.memory.projects import Place, Projects
from support.decider import given

SHOP = Place("/srv/shop", checkout="first", origin="forge/shop", is_folder=True)


@pytest.fixture
def work_in():
    """A place's project is followed if it has one, and named if not."""
    projects = Projects()

    def decide(place, call):
        found = projects.find(place)
        return projects.follow(found, place) if found else [projects.name(place, call.position)]

    return lambda place: lambda state, call: decide(place, call)


def test_a_place_is_named_once(work_in):
    story = given()
    story.when(work_in(SHOP)).then(ProjectNamed())
    story.when(work_in(SHOP)).then_nothing()


def test_a_project_moves_with_its_repository(work_in):
    moved = SHOP._replace(name="/srv/store")
    given(work_in(SHOP)).when(work_in(moved)).then(ProjectSeen(1, moved=True))


def test_a_clone_joins_the_project_and_does_not_rename_it(work_in):
    clone = SHOP._replace(name="/srv/copy", checkout="second")
    given(work_in(SHOP)).when(work_in(clone)).then(ProjectSeen(1, moved=False))


def test_another_repository_in_the_same_folder_is_another_project(work_in):
    other = SHOP._replace(checkout="second", origin="forge/other")
    given(work_in(SHOP)).when(work_in(other)).then(ProjectNamed())


def test_a_folder_that_becomes_a_repository_keeps_its_project(work_in):
    folder = Place(SHOP.name, is_folder=True)
    given(work_in(folder)).when(work_in(SHOP)).then(ProjectSeen(1, moved=False))


def test_a_name_comes_before_a_folder_that_is_called_the_same(work_in):
    given(work_in(Place("shop"))).when(work_in(SHOP._replace(as_typed="shop"))).then_nothing()


def test_a_missing_folder_is_refused(work_in):
    missing = Place("shop/", as_typed="shop/")
    given().when(work_in(missing)).then_refused("invalid_argument", "no folder")
