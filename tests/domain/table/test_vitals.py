from types import SimpleNamespace

import pytest

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters import creatures
from dreamledger.domain.table.characters.sheets import Owed
from dreamledger.domain.table.combat import deltas, rests
from dreamledger.domain.table.combat.vitals import RULES
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import casting
from support.decider import given, like

OPENED = Draft(ev.TableOpened("keep", RULES, "0" * 64), session="table:1")
RULED = {"ruling": True, "reason": "the DM says so"}


class NoLibrary:
    def rulebook(self, campaign):
        return None

    def srd(self):
        return SimpleNamespace(spells={}, features={}, monsters={})


def playing(decide, command):
    def decision(state, call):
        play = Play(state, state.campaigns.find("keep"), call, NoLibrary())
        decide(play, command)
        return play.drafts

    return decision


def ash(max_hp=20, **sheet):
    return playing(creatures.add, creatures.Add(name="ash", max_hp=max_hp, ac=10, **sheet))


def hurt(amount, type="slashing", critical=False):
    command = deltas.Damage("ash", amount, type=type, critical=critical, **RULED)
    return playing(deltas.damage, command)


def heal(amount):
    return playing(deltas.heal, deltas.Heal("ash", amount, **RULED))


def temp_hp(amount, replace=False):
    return playing(deltas.offer_temp_hp, deltas.OfferTempHp("ash", amount, replace, **RULED))


def cast(spell, **how):
    return playing(casting.cast, casting.Cast("ash", spell, **how))


def rest(kind, hit_dice=None):
    command = rests.TakeRest(kind, hit_dice=hit_dice and {"ash": hit_dice})
    return playing(rests.rest, command)


def leaving(shape, **vitals):
    return like(shape, **{f"vitals__{name}": value for name, value in vitals.items()})


@pytest.mark.parametrize(
    "sheet, lost",
    [
        ({}, 15),
        ({"resistances": ["fire"]}, 7),
        ({"vulnerabilities": ["fire"]}, 30),
        ({"resistances": ["fire"], "vulnerabilities": ["fire"]}, 14),
        ({"immunities": ["fire"], "vulnerabilities": ["fire"]}, 0),
        ({"resistances": ["cold"]}, 15),
    ],
)
def test_fifteen_fire_is_halved_before_it_is_doubled(sheet, lost):
    story = given(OPENED, ash(40, **sheet))
    story.when(hurt(15, "fire")).then(leaving(ev.DamageTaken, hp=40 - lost))


@pytest.mark.parametrize("amount, life", [(4, "up"), (5, "dying"), (24, "dying"), (25, "dead")])
def test_massive_damage_kills(amount, life):
    given(OPENED, ash(hp=5)).when(hurt(amount)).then(leaving(ev.DamageTaken, life=life))


@pytest.mark.parametrize("critical, failures", [(False, 1), (True, 2)])
def test_damage_to_the_dying_fails_death_saves(critical, failures):
    story = given(OPENED, ash(hp=0))
    story.when(hurt(1, critical=critical)).then(leaving(ev.DamageTaken, failures=failures))


def test_temporary_hit_points_go_first():
    given(OPENED, ash(), temp_hp(8)).when(hurt(3)).then(leaving(ev.DamageTaken, hp=20, temp_hp=5))


@pytest.mark.parametrize("offer, replace, kept", [(9, False, 9), (5, False, 7), (5, True, 5)])
def test_temporary_hit_points_never_add_up(offer, replace, kept):
    given(OPENED, ash(), temp_hp(7)).when(temp_hp(offer, replace)).then(
        leaving(ev.TemporaryHitPointsOffered, temp_hp=kept)
    )


@pytest.mark.parametrize("damage, temporary, dc", [(24, 6, 12), (70, 0, 30), (1, 29, 10)])
def test_damage_owes_a_concentration_save_even_through_temporary_hp(damage, temporary, dc):
    story = given(OPENED, ash(100), temp_hp(30), cast("Guidance", concentration=True))
    story.when(hurt(damage)).then(
        leaving(ev.DamageTaken, temp_hp=temporary, owed=(like(Owed, kind="concentration", dc=dc),))
    )


def test_a_monster_dies_at_zero_and_healing_does_not_revive_it():
    story = given(OPENED, ash(3, kind="monster"))
    story.when(hurt(3)).then(leaving(ev.DamageTaken, life="dead"))
    story.when(heal(5)).then_refused("dead")


def test_healing_wakes_the_dying_who_stay_prone():
    given(OPENED, ash(hp=0), hurt(1)).when(heal(3)).then(
        leaving(ev.HitPointsRegained, hp=3, life="up", conditions=("prone",), failures=0)
    )


def test_healing_stops_at_the_maximum():
    given(OPENED, ash(hp=3)).when(heal(99)).then(leaving(ev.HitPointsRegained, hp=20))


@pytest.mark.parametrize("kind, hours, hp, spent", [("short", 1, 3, 1), ("long", 8, 20, 0)])
def test_only_a_long_rest_heals_and_gives_slots_back(kind, hours, hp, spent):
    story = given(OPENED, ash(hp=3, classes={"wizard": 1}), cast("Sleep", slot=1))
    story.when(rest(kind)).then(
        like(ev.TimePassed, seconds=hours * 3600),
        leaving(ev.Rested, hp=hp, spent={"level 1 slot": spent} if spent else {}),
    )


def test_a_long_rest_begun_at_zero_only_passes_time():
    story = given(OPENED, ash(9, classes={"wizard": 1}), cast("Sleep", slot=1), hurt(9))
    story.when(rest("long")).then(ev.TimePassed)


@pytest.mark.parametrize(
    "hp, kind, dice, code",
    [(5, "long", 1, "wrong_rest"), (0, "short", 1, "not_resting"), (5, "short", 3, "not_enough")],
)
def test_hit_dice_need_a_short_rest_someone_awake_and_dice_to_spend(hp, kind, dice, code):
    given(OPENED, ash(hp=hp, classes={"fighter": 2})).when(rest(kind, dice)).then_refused(code)
