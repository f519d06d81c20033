"""The part of the state that a dream reads."""

from dreamledger.domain.dream.state import DreamState
from dreamledger.domain.memory.state import MemoryState
from dreamledger.domain.progress.state import ProgressState
from dreamledger.domain.sagas.state import SagasState
from dreamledger.domain.trees.state import TreesState


class DreamtState(DreamState, MemoryState, ProgressState, SagasState, TreesState):
    pass
