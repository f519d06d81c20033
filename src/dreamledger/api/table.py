"""The methods for the table."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.app.operations import table as operations


class _Table(Caller):
    open = Method(operations.OPEN)
    close = Method(operations.CLOSE)
    add = Method(operations.ADD)
    damage = Method(operations.DAMAGE)
    heal = Method(operations.HEAL)
    temp_hp = Method(operations.TEMP_HP)
    state = Method(operations.STATE)


class TableMethods(Caller):
    table = Group(_Table)
