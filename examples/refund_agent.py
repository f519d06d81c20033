"""An agent goes wrong, and is found, bisected, re-run and fixed. Its model is a script."""

import tempfile

import dreamledger

live_calls: list[str] = []


@dreamledger.model(name="scripted")
def ask(messages: list[dict[str, str]]) -> dict[str, str]:
    live_calls.append("model")
    script = [
        {"tool": "price", "item": "teapot"},
        {"tool": "coupon", "item": "TAKE20"},
        {"say": f"That comes to {messages[-1]['total']} dollars."},
    ]
    return script[len(messages) - 1]


@dreamledger.tool
def price(item: str) -> int:
    live_calls.append("price")
    return {"teapot": 14}[item]


@dreamledger.tool
def coupon(code: str) -> dict[str, int]:
    live_calls.append("coupon")
    return {"percent": 20}


def agent(run: dreamledger.Run, fixed: bool) -> None:
    run.prompt(request := "One teapot, with the code TAKE20")
    total, messages = 0.0, [{"content": request, "total": "0"}]
    while "tool" in (answer := ask(messages)):
        if answer["tool"] == "price":
            total += price(answer["item"])
        else:
            percent = coupon(answer["item"])["percent"]
            total -= total * percent / 100 if fixed else percent  # The bug: 20 dollars, not 20%.
        run.set(order={"total": total})
        messages.append({"content": f"{answer['tool']} done", "total": f"{total:.2f}"})
    run.reply(answer["say"])


with tempfile.TemporaryDirectory() as folder, dreamledger.open(folder) as ledger:
    with ledger.run("run-7", project="shop") as run:
        agent(run, fixed=False)
    print("It said:", ledger.session.show("last").steps[-1].text)

    found = ledger.bisect("order.total < 0", session="run-7")
    assert found.after
    print(f"The total went below zero after {found.after.name} gave {found.after.output}")

    live_calls.clear()
    with ledger.run("same-again", rerun="run-7") as run:
        agent(run, fixed=False)
    same = ledger.session.diff("run-7", "same-again").same
    print(f"Offline, the bug comes back: {same}, with {len(live_calls)} live calls")

    try:
        with ledger.run("offline-fix", rerun="run-7") as run:
            agent(run, fixed=True)
    except dreamledger.Diverged:
        print("With the fix, the model is asked something new, and the re-run stops")

    with ledger.run("run-8", rerun="run-7", live_from=found.position) as run:
        agent(run, fixed=True)
    print("Live from there:", live_calls, ledger.session.show("run-8").steps[-1].text)
