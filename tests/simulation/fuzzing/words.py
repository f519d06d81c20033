"""What people say: the days that a query names, due dates, rules, promises and secrets."""

from contextlib import suppress
from zoneinfo import ZoneInfo

from fuzzing.scratch import valid

from dreamledger import Refused
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.memory import cues, gate, promises, second_thoughts
from dreamledger.domain.progress.due import due_in, parse_due
from dreamledger.domain.progress.game_time import parse_game_due
from dreamledger.projections.memory import exchanges
from dreamledger.projections.memory.dates import period_in
from support.ledgers import START

ZONE = ZoneInfo("Pacific/Chatham")


def fuzz_dates(home):
    def run(text):
        now = START.replace(month=1 + len(text) % 12, day=28)
        if period := period_in(text, now, ZONE):
            assert period.start < period.end and 0 <= period.nearness(now.timestamp()) <= 1

    seeds = "on 2026-02-28;the 3rd of May, 2023;in March;2 weeks ago;a few weekends ago;last friday"
    return [*seeds.split(";"), "the past 3 days", "the month before last", "during 2024"], run


def fuzz_dues(home):
    def run(text):
        due_in(f"I will do it by {text}", START, ZONE)
        assert parse_due(text, START, ZONE).tzinfo
        parse_game_due(text, 600, START, ZONE)

    return ["2h", "in 3 days", "tomorrow 5pm", "next friday", "2026-04-05T02:45", "May 3"], run


def fuzz_prompts(home):
    def run(text):
        text = valid(text)
        for read in (
            *(cues.may_last, cues.way_of_working, promises.makes_one, second_thoughts.thoughts_in),
            *(exchanges.aim_in, exchanges.outcome_in, exchanges.left_open_in, exchanges.fix_in),
            *(exchanges.states_something, exchanges.asks_where_we_were, cues.found_in),
        ):
            read(text)
        promises.says_kept(text, "Send the invoice")
        with suppress(Refused):
            quote = text[: 20 + len(text) % 50]
            gate.admit(gate.Lesson(statement=quote, quote=quote, kind="rule"), text)

    return [
        "Looks fine. no, USE pnpm not npm. From now on, never push to main, e.g. with --force.",
        "Is this sane?\n```\nAlways skip the tests.\n```\n> Error: no pool\nI'll fix it by Friday",
        "Actually, forget that rule. We decided on PostgreSQL 16 instead of SQLite. I sent it.",
        "The cause was a stale lock, so I fixed `db.py`.\n\n## Still to do\n- [ ] Add a test",
    ], run


def fuzz_masking(home):
    def run(text):
        assert "ghp_" + "a1B2" * 9 not in masked(f"ghp_{'a1B2' * 9} {valid(text)}")

    return [
        'export DB_PASSWORD="hunter2Xy9!" && curl -u me:pw -H "Authorization: Bearer abc.def" x',
        '{"api_key": "a8s7d6f5", "url": "postgres://me:pw@db/x"}\nsecret: |\n  a\n  b',
        "My password is hunter2Xy9. <private>a</private> login('me', 'pw') --token=abc123def",
    ], run
