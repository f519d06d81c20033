"""Prints dreamledger/types.py."""

from msgspec import inspect

from dreamledger.engine.bulk import Appended
from dreamledger.features.domains import OPERATIONS


def structs_in(shape, found):
    if isinstance(shape, inspect.StructType):
        if shape.cls not in found:
            found.add(shape.cls)
            for field in shape.fields:
                structs_in(field.type, found)
        return found
    inner = [getattr(shape, name, None) for name in ("type", "item_type", "value_type")]
    for each in (
        *filter(None, inner),
        *getattr(shape, "types", ()),
        *getattr(shape, "item_types", ()),
    ):
        structs_in(each, found)
    return found


def returned():
    found = {Appended}
    for operation in OPERATIONS.values():
        structs_in(inspect.type_info(operation.result), found)
    return found


if __name__ == "__main__":
    print('"""Every type that an operation returns. `make reference` writes this module."""\n')
    print(*(f"from {it.__module__} import {it.__name__}" for it in returned()), sep="\n")
    print(f"\n__all__ = {sorted(it.__name__ for it in returned())}")
