"""The package's modules depend on one another in one direction."""

import ast
import graphlib
import pickle
from pathlib import Path

import pytest

import gpula

PACKAGE = Path(gpula.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports_of(path):
    """Those inside functions, and those for type checkers alone, count too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            for alias in node.names:
                member = f"{node.module}.{alias.name}"
                yield member if member in MODULES or member == "gpula._core" else node.module


def test_the_import_graph_has_no_cycle():
    graph = {name: set(imports_of(path)) & MODULES.keys() for name, path in MODULES.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("gpula._array") < order.index("gpula._methods") < order.index("gpula")


@pytest.mark.parametrize(
    ("module", "name", "expected"),
    [
        ("gpula", "Array", gpula.Array),
        ("gpula._creation", "asarray", gpula.asarray),
        ("gpula._searching", "UniqueAll", gpula._searching.UniqueAll),
        ("gpula._creation", "linspace", gpula.linspace),
        ("gpula._statistics", "median", gpula.median),
        ("gpula.linalg._solvers", "cholesky", gpula.linalg.cholesky),
        ("gpula.linalg._decompositions", "eigh", gpula.linalg.eigh),
        ("gpula.sparse._solvers", "Solution", gpula.sparse.Solution),
        ("gpula.sparse._solvers", "cg", gpula.sparse.cg),
        ("gpula.random", "Generator", gpula.random.Generator),
    ],
)
def test_names_in_released_pickles_are_found(module, name, expected):
    assert pickle.loads(f"c{module}\n{name}\n.".encode()) is expected
