"""Run with release 0.1.0, in an empty folder: uses a ledger, and prints what it then answers."""

import json
import subprocess
import sys
from pathlib import Path

import dreamledger.app  # Only that release has it.

SHOP = "/srv/shop"


def hook(event, **fields):
    payload = {"hook_event_name": event, "session_id": "monday", "cwd": SHOP} | fields
    command = [sys.executable, "-m", "dreamledger", "--ledger", "ledger", "hook"]
    subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True, check=True)


hook("UserPromptSubmit", prompt="Never push to main. The login test is flaky, please mend it.")
call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "tool_use_id": "t1"}
hook("PostToolUse", tool_response={"stdout": "41 passed", "stderr": ""}, **call)
hook("Stop", last_assistant_message="The login test now waits for its cookie.")

pages = {
    "Recipes/Dal.md": "# Dal\n\nSimmer the red lentils, as in [[Stock]].\n",
    "Recipes/Stock.md": "Boil the bones.\n",
    "Travel/Lisbon.md": "Book the night train in May.\n",
}
for name, text in pages.items():
    Path("Notes", name).parent.mkdir(parents=True, exist_ok=True)
    Path("Notes", name).write_text(text)

with dreamledger.open("ledger") as ledger:
    ledger.memory.observe("My cello needs new strings")
    ledger.memory.observe("CI runs on Jenkins", project=SHOP)
    ledger.memory.observe("We moved CI from Jenkins to GitHub Actions", project=SHOP)
    dream = ledger.dream.run(force=True)
    ledger.quest.open("Renew the certificate", due="300d")

    tree = ledger.tree.import_("Notes").id
    ledger.tree.place(tree, "Pancakes take two eggs, flour and milk.")
    ledger.tree.dream(tree, force=True)

    ledger.table.open("ford")
    ledger.table.add("mira", max_hp=30, ac=12, classes={"wizard": 3}, spells=["Magic Missile"])
    ledger.table.add("wolf", max_hp=40, ac=11, kind="monster", attacks={"bite": "+4 1d4 piercing"})
    ledger.table.initiative()
    ledger.table.attack("wolf", "mira")
    ledger.table.damage("mira", amount=7, type="cold", ruling=True, reason="The river")
    ledger.canon.establish("The ferryman is a werewolf", visibility="true")

    assert ledger.memory.recall("musical instrument", peek=True).mode == "hybrid"
    ledger.sql("SELECT count(*) FROM events")
    reads = {
        "memory.list": {},
        "table.state": {},
        "quest.list": {"time": "2040-01-01T00:00Z"},
        "dream.journal": {},
        "tree.show": {"node": tree},
        "ledger.anchor": {},
    }
    answers = [[name, given, ledger.call(name, **given)] for name, given in reads.items()]
print(json.dumps({"dream": dream.id, "answers": answers}))
