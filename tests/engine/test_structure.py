"""What import-linter's layers do not say."""

import runpy
from graphlib import TopologicalSorter

import grimp

from dreamledger import types
from support.ledgers import ROOT


def test_no_modules_import_each_other_even_for_a_type():
    graph = grimp.build_graph("dreamledger", cache_dir=None)
    imports = {it: graph.find_modules_directly_imported_by(it) for it in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 300


def test_every_type_that_an_operation_returns_is_exported():
    returned = runpy.run_path(str(ROOT / "tools" / "result_types.py"))["returned"]()
    assert returned == {getattr(types, name) for name in types.__all__}, "Run `make reference`."
