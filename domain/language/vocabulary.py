"""Lists of English words, in lower case."""

from __future__ import annotations


def listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


def first_of_group(text: str) -> dict[str, str]:
    """Groups are separated by commas. Maps each word to the first of its group."""
    return {word: group[0] for group in map(str.split, text.split(",")) for word in group}


FUNCTION_WORDS = listed("""
    a all am an and are as at be been but by did do does for from had has have he her him his i in
    is it its my of on or our she that the their them these they this those to was we were which who
    with you your
""")
STOP_WORDS = FUNCTION_WORDS | listed("""
    about also any can could ever how if im into ive just me so some than then there us very what
    when where whom why will would
""")
"""What a query can do without."""
COMMON_WORDS = STOP_WORDS | listed("""
    above after again against almost along already always among another anything around away back
    because before being below best better between both cannot covers doing done dont down during
    each either else enough etc even every few first further get gets getting go goes going good got
    having here however idea instead itself keep last least less let like made make makes many may
    maybe might more most much must need needs never new next no nor not note notes now off often
    once one only onto other others out over own per perhaps please put rather really remember same
    see shall should since something soon still such take takes thing things think though three
    through too topics toward try two under unless until up upon use used uses using via want way
    well whenever whether while whose within without yet
""")
"""What says nothing of a note's topic."""

IRREGULAR_VERBS = first_of_group("""
    become became, begin began begun, bite bitten, bleed bled, break broke broken, bring brought,
    build built, burn burnt, buy bought, catch caught, choose chose chosen, come came,
    die died dying, dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
    fall fell fallen, feel felt, fight fought, find found, flee fled, fly flew flown,
    forbid forbade forbidden, forget forgot forgotten, forsake forsook forsaken,
    freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
    hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led,
    lie lied lying, lose lost, make made, meet met, overtake overtook, pay paid, rebuild rebuilt,
    rewrite rewrote rewritten, ride rode ridden, rise risen, run ran, say said, see saw seen,
    seek sought, sell sold, send sent, sing sang sung, sink sank sunk, sit sat, slay slew slain,
    sleep slept, speak spoke spoken, spend spent, steal stole stolen, strike struck stricken,
    swear swore sworn, swim swam, take took taken, teach taught, tell told, think thought,
    throw threw thrown, wake woke woken, wear wore worn, weave wove woven, win won,
    write wrote written
""")
IRREGULAR_FORMS = IRREGULAR_VERBS | first_of_group("""
    cherub cherubim, child children, djinni djinn, efreeti efreet, foot feet, goose geese,
    louse lice, man men, mouse mice, ox oxen, seraph seraphim, tooth teeth
""")
"""People ask "did she buy" of a note that says "bought", and Snowball does not join the two."""
AMBIGUOUS_FORMS = first_of_group("""
    bind bound, bite bit, die dice, feed fed, person people, rise rose, shoot shot
""")
"""As often words of their own, so a search leaves them as they are."""

_UNDER_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMBERS = dict(zip(_UNDER_TWENTY + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth".split()

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = """january february march april may june july august september october november
    december""".split()
MONTH_NUMBERS = {name: n for n, it in enumerate(MONTHS, 1) for name in (it, it[:3])} | {"sept": 9}
"""By full name or abbreviation."""
