"""Inputs that have broken a parser. Every run tries them first."""

import json

from fuzzing.table import SPELL

_CHAT = {"key": "gen_ai.operation.name", "value": {"stringValue": "chat"}}
_SPAN = {"traceId": "ab", "spanId": "cd", "attributes": [{"key": 0}, _CHAT]}

FOUND = {
    "dice": ["1d6 + " + "0" * 5000],
    "narration": ["The potion" + " heals you" * 4000],
    "homebrew": ["always; improves \ud800Turn Undead; 1d8 radiant"],
    "stat_blocks": [SPELL + "\n" * 45_000],
    "traces": [json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [_SPAN]}]}]})],
    "causes": ["a\n" + " " * 40_000 + "\x1b"],
    "prompts": ["Mend the lock.\n\n## \n- [ ] Add a test", "I fixed it." + "\n" * 40_000],
    "replies": [json.dumps({"type": "result", "result": "\ud800"}), "[" * 2000],
    "settings": [f'timezone = "{"Europe/P" * 3000}"'],
}
