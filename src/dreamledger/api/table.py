"""The methods for the table."""

from dreamledger.api.calling import Caller, Group, Method
from dreamledger.app.operations import table as operations


class _Table(Caller):
    open = Method(operations.OPEN)
    close = Method(operations.CLOSE)
    phrase = Method(operations.PHRASE)
    state = Method(operations.STATE)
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
    damage = Method(operations.DAMAGE)
    heal = Method(operations.HEAL)
    temp_hp = Method(operations.TEMP_HP)
    condition = Method(operations.CONDITION)
    effect = Method(operations.EFFECT)
    inspire = Method(operations.INSPIRE)
    item = Method(operations.ITEM)
    cast = Method(operations.CAST)
    use = Method(operations.USE)
    restore = Method(operations.RESTORE)
    rest = Method(operations.REST)
    wait = Method(operations.WAIT)
    rule = Method(operations.RULE)
    answer = Method(operations.ANSWER)
    correct = Method(operations.CORRECT)


class _Canon(Caller):
    establish = Method(operations.ESTABLISH)
    reveal = Method(operations.REVEAL)
    list = Method(operations.FACTS)


class _World(Caller):
    place = Method(operations.PLACE)
    travel = Method(operations.TRAVEL)
    map = Method(operations.MAP)
    front = Method(operations.FRONT)
    tick = Method(operations.TICK)
    write = Method(operations.WRITE)


class _Library(Caller):
    import_ = Method(operations.IMPORT_LIBRARY)
    search = Method(operations.SEARCH)


class TableMethods(Caller):
    table = Group(_Table)
    canon = Group(_Canon)
    world = Group(_World)
    library = Group(_Library)
    audit = Method(operations.AUDIT)
