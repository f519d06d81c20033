"""Statistics on dice and DCs: the SQL that counts, and what the counts come to."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from dreamledger.projections.table.reports import DcFairness, DieFairness, Fairness

Select = Callable[[Sequence[str], str], list[list[Any]]]
"""Given queries, and the text that is their one parameter, the rows of each."""

_FEWEST_PER_FACE = 5


class Sample(Struct, frozen=True, gc=False):
    """One roll, with the `sides` of each face's die. `dc` is null unless it may be weighed."""

    dice: str
    purpose: str
    faces: tuple[int, ...]
    sides: tuple[int, ...]
    attested: bool
    by_pc: bool
    dc: int | None
    success: bool | None


_ROLLS = """rolls AS (SELECT unnest(from_json($1, '[{
    "dice": "TEXT", "purpose": "TEXT", "faces": "BIGINT[]", "sides": "BIGINT[]",
    "attested": "BOOLEAN", "by_pc": "BOOLEAN", "dc": "BIGINT", "success": "BOOLEAN"
}]'), recursive := true))"""

_DICE = f"""
    WITH {_ROLLS},
    faces AS (SELECT unnest(sides) AS sides, unnest(faces) AS face, attested FROM rolls),
    tallies AS (SELECT sides, attested, face, count(*) AS n FROM faces GROUP BY ALL)
    SELECT sides, attested, sum(n)::BIGINT, sum(face * n) / sum(n),
        sum(n * n) * sides / sum(n) - sum(n)
    FROM tallies WHERE sides > 1 GROUP BY sides, attested ORDER BY attested, sides"""

_DCS = f"""
    WITH {_ROLLS}, tests AS (
        SELECT if(by_pc, 'player characters', 'others') AS side, purpose, dc, success, dice,
            (21.0 - dc + coalesce(try_cast(regexp_extract(dice, '[+-][0-9]+$') AS BIGINT), 0)) / 20
                AS plain,
            if(purpose = 'attack', 0.05, 0) AS edge
        FROM rolls
        WHERE dc IS NOT NULL AND regexp_full_match(dice, '(1d20|2d20k[hl]1)([+-][0-9]+)?')
    ), chances AS (SELECT *, least(greatest(plain, edge), 1 - edge) AS p FROM tests)
    SELECT side, purpose, count(*), avg(dc), count(*) FILTER (success), sum(
        CASE WHEN dice LIKE '2d20kh%' THEN 1 - (1 - p) ** 2
             WHEN dice LIKE '2d20kl%' THEN p ** 2 ELSE p END)
    FROM chances GROUP BY side, purpose ORDER BY side DESC, purpose"""


def fairness(select: Select, rolls: Sequence[Sample]) -> Fairness:
    if not rolls:
        return Fairness([], [])
    by_die, by_side = select((_DICE, _DCS), msgspec.json.encode(rolls).decode())
    dice = [
        DieFairness(
            sides,
            attested,
            count,
            round(mean, 2),
            (sides + 1) / 2,
            round(_tail(chi, sides - 1), 6) if count >= _FEWEST_PER_FACE * sides else None,
        )
        for sides, attested, count, mean, chi in by_die
    ]
    dcs = [
        DcFairness(side, purpose, count, round(dc, 1), successes, round(expected, 1))
        for side, purpose, count, dc, successes, expected in by_side
    ]
    return Fairness(dice, dcs)


def _tail(chi_square: float, freedom: int) -> float:
    """The upper tail of the chi-square distribution, by its finite series."""
    if chi_square <= 0:
        return 1.0
    half, odd = chi_square / 2, freedom % 2
    powers = (n + odd / 2 for n in range(freedom // 2))
    series = sum(math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in powers)
    return min(series + odd * math.erfc(math.sqrt(half)), 1.0)
