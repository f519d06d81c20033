"""What import-linter's layers do not say."""

from graphlib import TopologicalSorter

import grimp
from msgspec import inspect

from dreamledger import types
from dreamledger.features.domains import OPERATIONS


def test_no_modules_import_each_other_even_for_a_type():
    graph = grimp.build_graph("dreamledger", cache_dir=None)
    imports = {it: graph.find_modules_directly_imported_by(it) for it in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 300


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


def test_every_type_that_an_operation_returns_is_exported():
    returned = set()
    for operation in OPERATIONS.values():
        structs_in(inspect.type_info(operation.result), returned)
    assert returned - {getattr(types, name) for name in types.__all__} == set()
