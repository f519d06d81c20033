"""The methods for memory."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.app.operations import memory as operations


class _Memory(Caller):
    observe = Method(operations.OBSERVE)
    recall = Method(operations.RECALL)
    list = Method(operations.LIST)


class MemoryMethods(Caller):
    memory = Group(_Memory)
