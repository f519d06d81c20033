"""`ledger.run`, its decorators, re-runs, and `open_async`."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

import dreamledger
from support.ledgers import ROOT, fails, files_holding
from support.processes import run_apart

LIVE = []


class Answer(BaseModel):
    text: str
    usage: dict[str, int]


@dataclass
class Stock:
    left: int


@dreamledger.model(name="big")
def ask(messages: list[str]) -> Answer:
    LIVE.append("ask")
    return Answer(text=f"Heard {len(messages)}", usage={"input_tokens": 5, "output_tokens": 1})


@dreamledger.tool
def stock(item: str) -> Stock:
    LIVE.append("stock")
    return {"tea": Stock(3)}[item]


@dreamledger.tool
def research(topic):
    LIVE.append("research")
    return ask([topic]).text


def loop(run, item="tea"):
    run.prompt("Any tea?")
    said = ["Zanzibarqux"]
    said.append(ask(said).text)
    try:
        stock("mead")
    except KeyError as error:
        said.append(str(error))
    run.set(left=stock(item).left)
    said.append(research("tea"))
    run.reply(ask(said).text)
    return said


@pytest.fixture
def first(ledger):
    with ledger.run("first", project="shop") as run:
        said = loop(run)
    LIVE.clear()
    return said


def test_a_run_is_recorded_with_its_tokens_failures_and_inner_calls(ledger, first):
    shown = ledger.session.show("first")
    assert [(it.name or it.kind, it.depth) for it in shown.steps] == [
        *(("prompt", 0), ("big", 0), ("stock", 0), ("stock", 0), ("set", 0)),
        *(("research", 0), ("big", 1), ("big", 0), ("reply", 0)),
    ]
    assert (shown.session.tokens, shown.session.errors, shown.session.project) == (18, 1, "shop")
    assert len(ledger.log(text="Zanzibarqux").events) == 1
    assert stock("tea") == Stock(3) and ledger.session.show("first") == shown


def test_a_rerun_is_offline_the_same_and_erased_with_its_parent(ledger, folder, first):
    with ledger.run(rerun="last") as run:
        assert loop(run) == first
    again = ledger.session.show(run.id).session
    assert (LIVE, again.parent, again.how, again.tokens) == ([], "first", "rerun", 0)
    assert ledger.session.diff("first", run.id).same
    ledger.erase("first")
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []


@pytest.mark.parametrize(
    "step, live",
    [(3, ["stock", "research", "ask", "ask"]), (6, ["research", "ask", "ask"]), (7, ["ask"])],
)
def test_it_goes_live_from_a_chosen_step(ledger, first, step, live):
    with ledger.run(rerun="first", live_from=ledger.session.show("first").steps[step].id) as run:
        assert loop(run) == first
    assert live == LIVE


def test_it_stops_at_what_was_not_recorded_even_if_the_program_goes_on(ledger, first):
    with fails("diverged", "-item: tea\n+item: rum"), ledger.run("second", rerun="first") as run:
        with pytest.raises(dreamledger.Diverged):
            loop(run, "rum")
        with pytest.raises(dreamledger.Diverged):
            research("tea")
    assert LIVE == [] and "item: rum" in ledger.session.show("second").steps[-1].text
    with fails("not_found", "no step"), ledger.run(rerun="first", live_from=1):
        pass


def test_an_answer_that_cannot_be_rebuilt_is_not_faked(ledger):
    unannotated = dreamledger.tool(lambda: Stock(1), name="count")
    with ledger.run("first"):
        unannotated()
    with fails("diverged", "Annotate"), ledger.run(rerun="first"):
        unannotated()


def test_a_thread_that_has_lost_the_rerun_does_not_go_live(ledger, first):
    with ledger.run(rerun="first"), ThreadPoolExecutor() as pool, fails("diverged", "thread"):
        pool.submit(stock, "tea").result()


def test_a_crash_is_recorded_and_incognito_stops_no_program(ledger):
    with pytest.raises(KeyError), ledger.run("crash"):
        stock("mead")
    assert ledger.session.show("crash").steps[-1].text == "The run stopped. KeyError: 'mead'"
    ledger.memory.incognito("on")
    with ledger.run("quiet") as run:
        assert loop(run)
    assert [it.id for it in ledger.session.list().sessions] == ["crash"]


def test_the_same_api_is_awaitable_and_calls_made_together_replay(folder):
    @dreamledger.tool
    async def wait(seconds):
        LIVE.append(seconds)
        await asyncio.sleep(seconds)
        return seconds

    async def main():
        async with dreamledger.open_async(folder, create=True) as ledger:
            assert (await ledger.memory.list()).memories == []
            for id, rerun in (("a", None), ("b", "a")):
                async with ledger.run(id, rerun=rerun) as run:
                    await run.prompt("Wait")
                    assert await asyncio.gather(wait(0.05), wait(0)) == [0.05, 0]
        ledger = await dreamledger.open_async(folder)
        assert (await ledger.verify()).ok
        assert (await ledger.call("session.list"))["sessions"][0]["tool_calls"] == 2
        await ledger.close()

    LIVE.clear()
    asyncio.run(main())
    assert len(LIVE) == 2


def test_the_example_finds_and_fixes_its_bug():
    assert run_apart(
        command=[sys.executable, ROOT / "examples" / "refund_agent.py"]
    ).out.splitlines() == [
        "It said: That comes to -6.00 dollars.",
        'The total went below zero after coupon gave {"percent": 20}',
        "Offline, the bug comes back: True, with 0 live calls",
        "With the fix, the model is asked something new, and the re-run stops",
        "Live from there: ['model'] That comes to 11.20 dollars.",
    ]


class Slow(Exception):
    def __init__(self, code, words):
        super().__init__(words)
        self.code = code


@pytest.mark.parametrize(
    "error", [Slow(429, "slow"), KeyError("x"), FileNotFoundError(2, "No", "a")]
)
def test_an_exception_comes_back_with_its_particulars(ledger, error):
    @dreamledger.tool
    def fetch(options, retries=2):
        raise error

    with ledger.run("a"), pytest.raises(type(error)):
        fetch({"a": 1, "b": 2})
    with ledger.run(rerun="a"), pytest.raises(type(error)) as again:
        fetch({"b": 2, "a": 1}, retries=2)
    assert again.value is not error and str(again.value) == str(error)
    for name in ("args", "code", "errno", "filename"):
        assert getattr(again.value, name, None) == getattr(error, name, None)


def test_a_call_that_timed_out_times_out_again(ledger):
    @dreamledger.tool
    async def wait():
        await asyncio.sleep(60)

    for given in ({"id": "a"}, {"rerun": "a"}):
        with ledger.run(**given), pytest.raises(TimeoutError):
            asyncio.run(asyncio.wait_for(wait(), 0.5))
