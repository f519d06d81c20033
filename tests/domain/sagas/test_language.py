import json
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamledger.domain.sagas.language import Command, Verb, parse, printed, problems
from support.ledgers import fails

TEXTS = st.text() | st.text("'\"\\nru0 \n\r\t’`[]")
COMMANDS = st.lists(st.builds(Command, st.sampled_from(get_args(Verb)), st.none() | TEXTS))
SAGA = [
    "CREO 'MOLE'",
    "PERTURBO 'Odo's wall, at (2, 3)'",
    "SUGGERO 'Dig.'",
    "REDIMO 'MOLE'",
    "vale",
]


@settings(max_examples=300)
@given(COMMANDS)
def test_any_text_survives_printing_and_parsing(commands):
    lines = [printed(each) for each in commands]
    assert parse(lines) == parse("\n".join(lines)) == parse(json.dumps(lines)) == commands


@pytest.mark.parametrize(
    "source",
    [
        "\ufeff" + "\r\n\r\n".join(f"  {line} " for line in SAGA),
        f"<pre>\n{json.dumps(SAGA, indent=2)}\n</pre>",
        f"```json\n{json.dumps(SAGA)}\n```",
        json.dumps({"commands": SAGA}),
        ["creo ‘MOLE’", r"PERTURBO 'Odo\'s wall, at (2, 3)'", 'SUGGERO "Dig."', SAGA[3], "VALE"],
    ],
)
def test_a_saga_is_read_however_it_was_saved(source):
    assert [printed(each) for each in parse(source)] == SAGA


@pytest.mark.parametrize(
    "source, saying",
    [
        ("\nCREO 'a'\nPERTURB 'b'", "line 3: 'PERTURB' is not a command. Did you mean 'PERTURBO'"),
        (["CREO 'a"], "command 1: the text of CREO must begin and end with a quote"),
        ("[\"CREO 'a'\",\n", "not valid JSON"),
        ("[" * 100_000, "array of strings"),
        ("[1]", "array of strings"),
    ],
    ids=range(5),
)
def test_a_fault_is_located(source, saying):
    with fails("malformed", saying):
        parse(source)


@pytest.mark.parametrize(
    "lines, saying",
    [
        (SAGA[1:], "CREO must come first"),
        (SAGA[:-1], "vale must come last"),
        ([*SAGA[:2], *SAGA[3:]], "needs advice"),
        ([*SAGA[:3], "vale"], "one conclusion"),
        ([*SAGA[:3], "OSTENDO", *SAGA[3:]], "one conclusion"),
        ([*SAGA[:4], SAGA[1], "vale"], "only vale may follow"),
        ([*SAGA, "vale"], "nothing may follow"),
        ([SAGA[0], *SAGA], "only one CREO"),
        (["CREO", *SAGA[1:]], "needs a text"),
    ],
)
def test_the_validator_names_each_fault(lines, saying):
    assert problems(parse(SAGA)) == []
    [found] = problems(parse(lines))
    assert saying in found
