"""The methods for memory."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.features.memory import operations as operations
from dreamledger.features.memory import recall as recall_operations
from dreamledger.features.memory.ingest import INGEST


class _Memory(Caller):
    observe = Method(operations.OBSERVE)
    recall = Method(recall_operations.RECALL)
    remind = Method(recall_operations.REMIND)
    brief = Method(recall_operations.BRIEF)
    dossier = Method(recall_operations.DOSSIER)
    list = Method(operations.LIST)
    ingest = Method(INGEST)
    correct = Method(operations.CORRECT)
    move = Method(operations.MOVE)
    pin = Method(operations.PIN)
    unpin = Method(operations.UNPIN)
    archive = Method(operations.ARCHIVE)
    restore = Method(operations.RESTORE)
    resolve = Method(operations.RESOLVE)
    propose = Method(operations.PROPOSE)
    approve = Method(operations.APPROVE)
    reject = Method(operations.REJECT)
    incognito = Method(operations.INCOGNITO)


class MemoryMethods(Caller):
    memory = Group(_Memory)
