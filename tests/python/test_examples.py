"""The examples check their own results; here they are run."""

import runpy
from pathlib import Path

import pytest
from support import needs_doubles

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = needs_doubles


def test_the_notebook_runs_and_shows_tables_and_plots():
    nbclient = pytest.importorskip("nbclient")
    notebook = pytest.importorskip("nbformat").read(EXAMPLES / "digits.ipynb", as_version=4)
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = [kind for output in outputs for kind in output.get("data", {})]
    assert (kinds.count("text/html"), kinds.count("image/png")) == (3, 2)


@pytest.mark.parametrize(
    ("script", "plot"), [("pca.py", "pca.png"), ("gaussian_process.py", "gp.png")]
)
def test_a_script_runs_and_plots(script, plot, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / script))
    assert (tmp_path / plot).stat().st_size > 10_000
