"""The methods for the table."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.features.table import operations as operations
from dreamledger.features.table import vitals
from dreamledger.features.table import world as table_world


class _Table(Caller):
    open = Method(operations.OPEN)
    close = Method(operations.CLOSE)
    phrase = Method(operations.PHRASE)
    state = Method(vitals.STATE)
    scene = Method(operations.SCENE)
    narrate = Method(operations.NARRATE)
    guide = Method(operations.GUIDE)
    add = Method(operations.ADD)
    template = Method(operations.TEMPLATE)
    spawn = Method(operations.SPAWN)
    move = Method(operations.MOVE)
    reveal = Method(operations.UNHIDE)
    remove = Method(operations.REMOVE)
    import_master = Method(operations.IMPORT_MASTER)
    devolve = Method(operations.DEVOLVE)
    level_up = Method(operations.LEVEL_UP)
    roll = Method(operations.ROLL)
    check = Method(operations.CHECK)
    save = Method(operations.SAVE)
    death_save = Method(operations.DEATH_SAVE)
    area = Method(operations.AREA)
    attack = Method(operations.ATTACK)
    attest = Method(operations.ATTEST)
    amend = Method(operations.AMEND)
    initiative = Method(operations.INITIATIVE)
    next = Method(operations.NEXT)
    end_fight = Method(operations.END_FIGHT)
    damage = Method(vitals.DAMAGE)
    heal = Method(vitals.HEAL)
    temp_hp = Method(vitals.TEMP_HP)
    condition = Method(vitals.CONDITION)
    effect = Method(vitals.EFFECT)
    inspire = Method(vitals.INSPIRE)
    item = Method(vitals.ITEM)
    cast = Method(operations.CAST)
    use = Method(operations.USE)
    restore = Method(operations.RESTORE)
    rest = Method(operations.REST)
    wait = Method(operations.WAIT)
    rule = Method(operations.RULE)
    answer = Method(operations.ANSWER)
    correct = Method(operations.CORRECT)


class _Canon(Caller):
    establish = Method(table_world.ESTABLISH)
    reveal = Method(table_world.REVEAL)
    list = Method(table_world.FACTS)


class _World(Caller):
    place = Method(table_world.PLACE)
    travel = Method(table_world.TRAVEL)
    map = Method(table_world.MAP)
    front = Method(table_world.FRONT)
    tick = Method(table_world.TICK)
    write = Method(table_world.WRITE)


class _Library(Caller):
    import_ = Method(table_world.IMPORT_LIBRARY)
    search = Method(table_world.SEARCH)


class TableMethods(Caller):
    table = Group(_Table)
    canon = Group(_Canon)
    world = Group(_World)
    library = Group(_Library)
    audit = Method(operations.AUDIT)
