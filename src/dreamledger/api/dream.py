"""The methods for dreams."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.features.dream import operations as operations


class _Dream(Caller):
    run = Method(operations.RUN)
    journal = Method(operations.JOURNAL)
    show = Method(operations.SHOW)
    undo = Method(operations.UNDO)
    sync = Method(operations.SYNC)


class DreamMethods(Caller):
    dream = Group(_Dream)
