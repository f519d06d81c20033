"""Every type that an operation returns. `make reference` writes this module."""

from dreamledger.domain.ledger.chain import Anchor
from dreamledger.domain.sessions.steps import SessionStep, Usage
from dreamledger.domain.table.characters.masters import Build, Gained
from dreamledger.engine.bulk import Appended
from dreamledger.engine.results import Created
from dreamledger.features.dream.operations import Journal, Synced
from dreamledger.features.history.browse import CampaignView, Page, Reward
from dreamledger.features.history.replay import Replayed
from dreamledger.features.memory.ingest import Ingested
from dreamledger.features.memory.learn import Learned
from dreamledger.features.memory.operations import Changed, Memories
from dreamledger.features.memory.recall import Dossier, Indexed, Recalled
from dreamledger.features.progress.operations import Alerts, Kept, ProfileMerged, Quests, Recorded
from dreamledger.features.sagas.operations import Critiqued, Sagas, Validated
from dreamledger.features.sessions.blame import FileChange, FileChanges
from dreamledger.features.sessions.operations import SessionExported, SessionList
from dreamledger.features.table.builds import MasterKept
from dreamledger.features.table.library import Found, Passage, Pinned
from dreamledger.features.table.narration import Narration
from dreamledger.features.table.replies import Line, Played, Rolled
from dreamledger.features.table.sessions import Closed, Opened, Written
from dreamledger.features.table.views import Guide
from dreamledger.features.trees.browsing import NodeHeading, NodeHeadings
from dreamledger.features.trees.files import VaultChange
from dreamledger.features.trees.operations import Holdings, TreeHit, TreeHits, Trees, Understood
from dreamledger.features.trees.proposals import ProposalDecided, TreeProposals
from dreamledger.features.trees.sync import TreeSynced
from dreamledger.features.trees.transfer import Exported, TreeImported
from dreamledger.features.upkeep.operations import Diagnosis, Forked, Rebuilt, Receipt
from dreamledger.features.upkeep.recovery import Reanchored, Restored, Salvaged
from dreamledger.projections.changes import Change
from dreamledger.projections.dream.views import ChangeView, Dreamed, DreamView, Touched, Undone
from dreamledger.projections.events import EventView
from dreamledger.projections.ledger import Check
from dreamledger.projections.memory.brief import Brief, BriefItem
from dreamledger.projections.memory.views import Hit, MemoryView
from dreamledger.projections.progress.views import (
    AchievementView,
    Card,
    Profile,
    QuestView,
    SavedProfile,
)
from dreamledger.projections.relations import Rows
from dreamledger.projections.sagas.views import AnimusView, SagaHeading, SagaView
from dreamledger.projections.sessions.comparison import Parting
from dreamledger.projections.sessions.views import SessionView, Transcript
from dreamledger.projections.table.lore import Canon, FactView, FrontView, Map, PlaceView
from dreamledger.projections.table.reports import (
    Audit,
    DcFairness,
    DieFairness,
    Fairness,
    Finding,
    SessionDice,
)
from dreamledger.projections.table.scene import Scene
from dreamledger.projections.table.views import (
    CreatureView,
    DeathSaves,
    EffectView,
    FightView,
    OwedView,
    PactSlots,
    Pool,
    ProposalView,
    TableView,
)
from dreamledger.projections.trees.views import (
    Ancestor,
    CandidateView,
    Idea,
    NodeView,
    NoteView,
    Shown,
    TreeItem,
    TreeProposal,
    TreeView,
)
from dreamledger.replay.bisect import Bisection, Span
from dreamledger.replay.diff import Difference
from dreamledger.replay.fold import Step
from dreamledger.replay.log import Log
from dreamledger.replay.outline import Bucket, DreamMark, Outline, SessionSpan
from dreamledger.replay.series import Point, Series
from dreamledger.replay.verify import Problem, Verification
from dreamledger.replay.why import Explanation

__all__ = [
    "AchievementView",
    "Alerts",
    "Ancestor",
    "Anchor",
    "AnimusView",
    "Appended",
    "Audit",
    "Bisection",
    "Brief",
    "BriefItem",
    "Bucket",
    "Build",
    "CampaignView",
    "CandidateView",
    "Canon",
    "Card",
    "Change",
    "ChangeView",
    "Changed",
    "Check",
    "Closed",
    "Created",
    "CreatureView",
    "Critiqued",
    "DcFairness",
    "DeathSaves",
    "Diagnosis",
    "DieFairness",
    "Difference",
    "Dossier",
    "DreamMark",
    "DreamView",
    "Dreamed",
    "EffectView",
    "EventView",
    "Explanation",
    "Exported",
    "FactView",
    "Fairness",
    "FightView",
    "FileChange",
    "FileChanges",
    "Finding",
    "Forked",
    "Found",
    "FrontView",
    "Gained",
    "Guide",
    "Hit",
    "Holdings",
    "Idea",
    "Indexed",
    "Ingested",
    "Journal",
    "Kept",
    "Learned",
    "Line",
    "Log",
    "Map",
    "MasterKept",
    "Memories",
    "MemoryView",
    "Narration",
    "NodeHeading",
    "NodeHeadings",
    "NodeView",
    "NoteView",
    "Opened",
    "Outline",
    "OwedView",
    "PactSlots",
    "Page",
    "Parting",
    "Passage",
    "Pinned",
    "PlaceView",
    "Played",
    "Point",
    "Pool",
    "Problem",
    "Profile",
    "ProfileMerged",
    "ProposalDecided",
    "ProposalView",
    "QuestView",
    "Quests",
    "Reanchored",
    "Rebuilt",
    "Recalled",
    "Receipt",
    "Recorded",
    "Replayed",
    "Restored",
    "Reward",
    "Rolled",
    "Rows",
    "SagaHeading",
    "SagaView",
    "Sagas",
    "Salvaged",
    "SavedProfile",
    "Scene",
    "Series",
    "SessionDice",
    "SessionExported",
    "SessionList",
    "SessionSpan",
    "SessionStep",
    "SessionView",
    "Shown",
    "Span",
    "Step",
    "Synced",
    "TableView",
    "Touched",
    "Transcript",
    "TreeHit",
    "TreeHits",
    "TreeImported",
    "TreeItem",
    "TreeProposal",
    "TreeProposals",
    "TreeSynced",
    "TreeView",
    "Trees",
    "Understood",
    "Undone",
    "Usage",
    "Validated",
    "VaultChange",
    "Verification",
    "Written",
]
