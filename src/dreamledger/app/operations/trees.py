"""Operations on trees."""

GROUPS: dict[str, str] = {}
