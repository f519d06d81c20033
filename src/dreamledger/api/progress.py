"""The methods for progress."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.app.operations import progress as operations


class _Quest(Caller):
    open = Method(operations.OPEN_QUEST)
    complete = Method(operations.COMPLETE_QUEST)
    list = Method(operations.LIST_QUESTS)


class _Progress(Caller):
    record = Method(operations.RECORD)
    profile = Method(operations.PROFILE)


class ProgressMethods(Caller):
    quest = Group(_Quest)
    progress = Group(_Progress)
