"""One line for each event of sagas."""

from dreamledger.domain.sagas import events
from dreamledger.projections.ledger import Summaries


def _told(event: events.SagaTold) -> str:
    outcome = ("success" if event.success else "failure") if event.kind == "run" else event.kind
    return f"{event.agent}: {outcome}, lessons {len(event.lessons)}"


SUMMARIES: Summaries = {
    events.SagaBegun: lambda _: "",
    events.StepLogged: lambda _: "",
    events.RunCritiqued: lambda e: f"by the {e.by}",
    events.SagaTold: _told,
    events.AnimusPerturbed: lambda e: (
        f"{e.agent}: resistance {e.resistance:.2f}, magnetism {e.magnetism:.2f}"
    ),
}


TABLES = {
    "sagas": """position BIGINT, key TEXT, id TEXT, agent TEXT, kind TEXT, success BOOLEAN,
        happened TIMESTAMP""",
    "animi": """position BIGINT, key TEXT, agent TEXT, resistance DOUBLE, magnetism DOUBLE,
        since TIMESTAMP, sagas INTEGER""",
}

VIEWS = {
    "sagas": """
        SELECT s.* EXCLUDE (key), e.text AS commands
        FROM {history[sagas]} s JOIN stored.events e USING (position) ORDER BY position""",
    "animus_history": "SELECT * EXCLUDE (key) FROM {history[animi]}",
}
