"""Operations on dreams."""

GROUPS: dict[str, str] = {}
