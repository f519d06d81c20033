"""A user's own domains and projections: given in Python, or named in config.toml."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from dreamledger.adapters.faults import warn
from dreamledger.domain.ledger.declaration import Domain
from dreamledger.domain.ledger.errors import InvalidInput, quoted

if TYPE_CHECKING:
    from dreamledger.projections.relations import Projection


class Plugins(NamedTuple):
    domains: Sequence[Domain] = ()
    projections: Sequence[Projection] = ()

    def joined_by(self, modules: Sequence[str]) -> Plugins:
        """A module lists its own in DOMAINS and PROJECTIONS. One that is missing stops nothing."""
        domains, projections = list(self.domains), list(self.projections)
        for name in modules:
            try:
                module = import_module(name)
            except Exception as error:
                warn(f"Going on without the plugin {quoted(name)}: {type(error).__name__}: {error}")
                continue
            if not (hasattr(module, "DOMAINS") or hasattr(module, "PROJECTIONS")):
                message = f"config.toml: the plugin {quoted(name)} has no DOMAINS or PROJECTIONS."
                raise InvalidInput("bad_config", message)
            if hasattr(module, "DOMAIN") and not hasattr(module, "DOMAINS"):
                warn(f"The plugin {quoted(name)} has DOMAIN. Write DOMAINS = [DOMAIN].")
            given = {it.name for it in domains}, {it.name for it in projections}
            domains += [it for it in getattr(module, "DOMAINS", ()) if it.name not in given[0]]
            projections += [
                it for it in getattr(module, "PROJECTIONS", ()) if it.name not in given[1]
            ]
        if domains or projections:
            from dreamledger.adapters.plugin_checks import check

            check(domains, projections)
        return Plugins(domains, projections)
