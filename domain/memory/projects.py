"""Which project a name or a folder stands for. A project follows its repository."""

from __future__ import annotations

from typing import NamedTuple

from dreamledger.domain.ledger.errors import InvalidInput, quoted
from dreamledger.domain.ledger.record import Draft, Texts
from dreamledger.domain.memory.events import ProjectNamed, ProjectSeen


class Place(NamedTuple):
    """What a caller's word for a project refers to, on this machine."""

    name: str
    """The path of a repository or a folder, or any other name."""
    checkout: str | None = None
    """Stays with one copy of a repository, wherever that is moved."""
    origin: str | None = None
    """Shared by all the clones of a repository."""
    is_folder: bool = False
    as_typed: str | None = None
    """The caller's word, if it need not be a path. A project of that very name comes first."""

    def texts(self) -> Texts:
        marks = {"name": self.name, "checkout": self.checkout, "origin": self.origin}
        return {field: text for field, text in marks.items() if text}


class Projects:
    """The places where each project has been seen. Projects are named by position."""

    def __init__(self) -> None:
        self.names: dict[str, list[int]] = {}
        self._checkouts: dict[str, tuple[int, Texts]] = {}
        self._origins: dict[str, dict[str, int]] = {}
        """For each origin, the checkouts that have it now."""
        self._repositories: set[int] = set()

    def add(self, project: int, seen: Texts) -> None:
        """Oldest first. Texts that were erased are empty."""
        if "name" in seen:
            self.names.setdefault(seen["name"], []).append(project)
        if checkout := seen.get("checkout", ""):
            # One that began as a clone of a template is no kin to the template's later clones.
            if was := self._checkouts.get(checkout):
                self._origins.get(was[1].get("origin", ""), {}).pop(checkout, None)
            self._checkouts[checkout] = project, seen
        if "origin" in seen:
            self._origins.setdefault(seen["origin"], {})[checkout] = project
            self._repositories.add(project)

    def find(self, place: Place) -> int | None:
        if place.as_typed in self.names:
            return self.names[place.as_typed][-1]
        if place.checkout in self._checkouts:
            return self._checkouts[place.checkout][0]
        here = self.names.get(place.name, [])
        if not place.is_folder:
            return here[-1] if here else None
        # One known by its path alone comes first, so that two clones which were two stay two.
        by_path = [each for each in here if each not in self._repositories]
        clones = self._origins.get(place.origin or "", {}).values()
        return next(iter(by_path or [each for each in clones if each in here] or clones), None)

    def name(self, place: Place, position: int) -> Draft:
        """A new project, whose event will stand at `position`."""
        if place.as_typed and not place.is_folder and place.name.endswith(("/", "\\")):
            raise InvalidInput(
                "invalid_argument",
                f"project: there is no folder {quoted(place.name)}. For a name, drop the slash.",
            )
        self.add(position, place.texts())
        return Draft(ProjectNamed(), place.texts())

    def follow(self, project: int, place: Place) -> list[Draft]:
        """Records where a project's repository is, if that is news."""
        if place.origin is None or place.as_typed in self.names:
            return []
        _, was = self._checkouts.get(place.checkout or "", (0, {}))
        is_known = project in self.names.get(place.name, ()) and project in self._repositories
        if was == place.texts() or (place.checkout is None and is_known):
            return []
        self.add(project, place.texts())
        moved = was.get("name", place.name) != place.name
        return [Draft(ProjectSeen(project, moved), place.texts(), (project,))]
