import json

from support.ledgers import shared


def test_a_long_conversation_goes_in_once_and_can_be_searched_and_rewound(cli):
    path = shared("locomo/conv-26.jsonl")
    texts = [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]
    assert cli("--json", "append", path).json["events"] == len(texts)
    assert cli("--json", "append", path).json["events"] == 0
    for text in texts[10::100]:
        assert text in [hit["text"] for hit in cli("--json", "recall", text).json["hits"]]
    midway = cli("--json", "replay", "--at", 201).json
    assert [memory["text"] for memory in midway["memories"]] == texts[:200]


def test_a_real_combat_replays_blow_by_blow(cli):
    assert cli("append", shared("combat/sea-hag.jsonl")).status == 0
    changes = [each for step in cli("--json", "replay").json["steps"] for each in step["changes"]]
    hit_points = [change["after"]["hp"] for change in changes if "hp" in change["after"]]
    assert hit_points == [52, 45, 42, 36, 30, 21, 4, 2, 0]
