"""The dream that tidies one tree: its pass, joined to the embedding model."""

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import position_in
from dreamledger.features.domains import Context
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.dream.trees.changes import TreeChanges
from dreamledger.projections.models import SearchModels, TreeVectors


class TreeDreamer(TreeChanges):
    """`energy` overrides the tree's own cap. `only_summaries` runs the last phase alone."""

    def __init__(
        self,
        context: Context,
        subject: str,
        energy: int | None = None,
        perspective: int | None = None,
        only_summaries: bool = False,
    ) -> None:
        super().__init__(context.now, perspective)
        self.subject, self._context, self._only_summaries = subject, context, only_summaries
        self._root = position_in(subject) or 0
        if (tree := context.state.trees.find(self._root)) is None:
            raise Refused("not_found", "That tree was lost, and a salvage could not save it.")
        self.models, self._energy = tree.models, tree.budget if energy is None else energy

    def catch_up(self, trial: Plan | None) -> list[str]:
        from dreamledger.features.trees.transfer import catch_up

        return catch_up(self._context, self._root, trial)

    def propose(self, plan: Plan) -> None:
        # They need NumPy, which a look at what is due can do without.
        from dreamledger.projections.dream.trees import phases, summaries
        from dreamledger.projections.dream.trees.plan import TreePlan
        from dreamledger.projections.trees.library import Library

        port, progress = self._context.port, plan.view.progress
        library = Library(port(SearchModels), port(TreeVectors), plan.texts_at, progress)
        tree = TreePlan(plan, self._root, library)
        if self._only_summaries:
            summaries.Understanding(tree, self._perspective).run(self._energy)
        else:
            phases.propose(tree, self._energy)

    def wake(self) -> list[str]:
        return []
