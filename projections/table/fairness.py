"""Statistics on dice and DCs: the SQL that counts, and what the counts come to."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from dreamledger.projections.table.reports import DcFairness, DieFairness, Fairness

_FEWEST_PER_FACE = 5

# Rolls of one size of die only: in a mixed roll, SQL cannot tell which face is which die's.
_DICE = """
    WITH sized AS (
        SELECT list_distinct(regexp_extract_all(dice, 'd([0-9]+)', 1)) AS sizes, faces, attested
        FROM rolls WHERE {scope}
    ), faces AS (
        SELECT sizes[1]::BIGINT AS sides, attested, unnest(faces) AS face
        FROM sized WHERE len(sizes) = 1
    ), tallies AS (SELECT sides, attested, face, count(*) AS n FROM faces GROUP BY ALL)
    SELECT sides, attested, sum(n)::BIGINT, sum(face * n) / sum(n),
        sum(n * n) * sides / sum(n) - sum(n)
    FROM tallies WHERE sides > 1 GROUP BY sides, attested ORDER BY attested, sides"""

_DCS = """
    WITH tests AS (
        SELECT if(c.kind = 'pc', 'player characters', 'others') AS side, purpose, dc, success, dice,
            (21 - dc + coalesce(try_cast(regexp_extract(dice, '[+-][0-9]+$') AS BIGINT), 0)) / 20
                AS plain,
            if(purpose = 'attack', 0.05, 0) AS edge
        FROM rolls r JOIN creatures c ON (c.campaign, c.name) = (r.campaign, r.who)
        WHERE {scope} AND dc IS NOT NULL
            AND regexp_full_match(dice, '(1d20|2d20k[hl]1)([+-][0-9]+)?')
    ), chances AS (SELECT *, least(greatest(plain, edge), 1 - edge) AS p FROM tests)
    SELECT side, purpose, count(*), avg(dc), count(*) FILTER (success), sum(
        CASE WHEN dice LIKE '2d20kh%' THEN 1 - (1 - p) ** 2
             WHEN dice LIKE '2d20kl%' THEN p ** 2 ELSE p END)
    FROM chances GROUP BY side, purpose ORDER BY side DESC, purpose"""


def fairness(
    query: Callable[[str], list[list[Any]]], session: str | None, for_player: bool
) -> Fairness:
    scope = "true" if session is None else "session = '{}'".format(session.replace("'", "''"))
    scope += " AND audience = 'all'" * for_player
    dice = [
        DieFairness(
            sides, attested, count, round(mean, 2), (sides + 1) / 2,
            round(_tail(chi, sides - 1), 6) if count >= _FEWEST_PER_FACE * sides else None,
        )
        for sides, attested, count, mean, chi in query(_DICE.format(scope=scope))
    ]  # fmt: skip
    scope += " AND NOT hidden_dc" * for_player
    dcs = [
        DcFairness(side, purpose, count, round(dc, 1), successes, round(expected, 1))
        for side, purpose, count, dc, successes, expected in query(_DCS.format(scope=scope))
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
