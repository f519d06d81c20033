from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.ledger.shelf import Overlay, Shelf

keys = st.integers(0, 12)
contents = st.dictionaries(keys, st.integers())


@given(contents, contents, st.none() | keys, st.booleans())
def test_an_overlay_reads_like_the_two_shelves_merged(beneath, changes, start, reverse):
    overlay = Overlay(Shelf(beneath))
    overlay.update(changes)
    merged = beneath | changes
    expected = [
        (key, value)
        for key, value in sorted(merged.items(), reverse=reverse)
        if start is None or (key <= start if reverse else key >= start)
    ]
    assert list(overlay.scan(start, reverse=reverse)) == expected
    assert list(overlay.find_all(range(13)).items()) == sorted(merged.items())
    assert [overlay.find(key) for key in range(13)] == [merged.get(key) for key in range(13)]
