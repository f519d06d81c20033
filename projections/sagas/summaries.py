"""One line for each event of sagas."""

from dreamledger.domain.sagas import events
from dreamledger.projections.ledger.summaries import Summaries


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
