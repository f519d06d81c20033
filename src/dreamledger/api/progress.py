"""The methods for progress."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.features.progress import operations as operations


class _Quest(Caller):
    open = Method(operations.OPEN_QUEST)
    complete = Method(operations.COMPLETE_QUEST)
    tend = Method(operations.TEND_QUEST)
    abandon = Method(operations.ABANDON_QUEST)
    alerts = Method(operations.ALERTS)
    list = Method(operations.LIST_QUESTS)


class _Progress(Caller):
    record = Method(operations.RECORD)
    profile = Method(operations.PROFILE)
    export = Method(operations.EXPORT_PROFILE)
    import_ = Method(operations.IMPORT_PROFILE)


class ProgressMethods(Caller):
    quest = Group(_Quest)
    progress = Group(_Progress)
