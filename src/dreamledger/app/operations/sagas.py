"""Operations on sagas."""

GROUPS: dict[str, str] = {}
