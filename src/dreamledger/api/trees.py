"""The methods for trees."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.features.trees import operations as operations


class _Tree(Caller):
    create = Method(operations.CREATE)
    add = Method(operations.ADD)
    note = Method(operations.NOTE)
    place = Method(operations.PLACE)
    list = Method(operations.LIST)
    show = Method(operations.SHOW)
    search = Method(operations.SEARCH)
    rename = Method(operations.RENAME)
    move = Method(operations.MOVE)
    delete = Method(operations.DELETE)
    pin = Method(operations.PIN)
    unpin = Method(operations.UNPIN)
    holdings = Method(operations.HOLDINGS)
    retry = Method(operations.RETRY)
    dismiss = Method(operations.DISMISS)
    dream = Method(operations.DREAM)
    understand = Method(operations.UNDERSTAND)
    schedule = Method(operations.SCHEDULE)
    assign = Method(operations.ASSIGN)
    budget = Method(operations.BUDGET)
    import_ = Method(operations.IMPORT)
    export = Method(operations.EXPORT)


class TreesMethods(Caller):
    tree = Group(_Tree)
