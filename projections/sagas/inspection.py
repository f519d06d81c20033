"""How the log, SQL and the debugger show sagas."""

from dreamledger.domain.ledger.declaration import Summaries, Views
from dreamledger.domain.sagas import events
from dreamledger.domain.sagas.state import SagasState, agent_key


def _told(event: events.SagaTold) -> str:
    outcome = ("success" if event.success else "failure") if event.kind == "run" else event.kind
    return f"{event.agent}: {outcome}, lessons {len(event.lessons)}"


_SUMMARIES: Summaries = {
    events.SagaBegun: lambda _: "",
    events.StepLogged: lambda _: "",
    events.RunCritiqued: lambda e: f"by the {e.by}",
    events.SagaTold: _told,
    events.AnimusPerturbed: lambda e: (
        f"{e.agent}: resistance {e.resistance:.2f}, magnetism {e.magnetism:.2f}"
    ),
}


_TABLES = {
    "sagas": """position BIGINT, key TEXT, id TEXT, agent TEXT, kind TEXT, success BOOLEAN,
        happened TIMESTAMP""",
    "animi": """position BIGINT, key TEXT, agent TEXT, resistance DOUBLE, magnetism DOUBLE,
        since TIMESTAMP, sagas INTEGER""",
}

_SQL = {
    "sagas": """
        SELECT s.* EXCLUDE (key), text_of(e.words) AS commands
        FROM {history[sagas]} s JOIN stored.events e USING (position) ORDER BY position""",
    "animus_history": "SELECT * EXCLUDE (key) FROM {history[animi]}",
}


def _find(state: SagasState, name: str) -> tuple[str, str] | None:
    """An agent is `name` or, if something else has that name, `agent:name`."""
    agent = agent_key(name.removeprefix("agent:"))
    return ("animi", agent) if state.animi.find(agent) else None


VIEWS = Views(summaries=_SUMMARIES, tables=_TABLES, sql=_SQL, find=_find)
