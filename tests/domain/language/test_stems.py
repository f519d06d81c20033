import pytest

from dreamledger.domain.language.stems import roots, singular, stem


def pairs(text):
    return [pair.split("/") for pair in text.split()]


@pytest.mark.parametrize(
    "one, other",
    pairs("""care/caring stop/stopped trek/trekking stuff/stuffed glue/glued spy/spies bus/buses
    lens/lenses wolf/wolves succubus/succubi mimic/mimicked ferryman/ferrymen slay/slain die/dice
    poisoner/poisoners assassinate/assassinated goddess/goddesses stole/stealing automaton/automata
    impale/impaled"""),
)
def test_inflections_share_a_root(one, other):
    assert roots(one) & roots(other)


@pytest.mark.parametrize(
    "one, other", pairs("poison/poisoner universe/university car/caring plan/plane cur/curses")
)
def test_other_words_do_not(one, other):
    assert not roots(one) & roots(other)


def test_a_stem_joins_derived_and_irregular_forms_but_not_ambiguous_ones():
    assert (stem("poisoner"), stem("bought")) == (stem("poison"), stem("buying"))
    assert stem("rose") != stem("rise")


def test_a_singular_changes_only_number():
    words = ["stories", "boxes", "news", "marketing"]
    assert list(map(singular, words)) == ["story", "box", "news", "marketing"]
