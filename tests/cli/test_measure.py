import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import stcm
from stcm.cli.app import app


@pytest.fixture(autouse=True)
def edge_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,a\nc,a\nd,e\n")
    (tmp_path / "nodes.csv").write_text("id,age\na,5\nb,30\nc,40\nd,7\ne,9\n")


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_the_command_reads_as_told_and_prints_the_librarys_figures():
    line = "measure edges.csv --nodes nodes.csv --strata age:0,18 --directed --component strong"
    net = stcm.read_network("edges.csv", nodes="nodes.csv", strata={"age": [0, 18]}, directed=True)
    m = stcm.measure(net.largest_component(strong=True))
    printed = json.loads(run(line + " --json"))
    assert printed.pop("report")["merged_duplicates"] == 1
    assert printed == json.loads(json.dumps(m.to_dict()))
    assert run(line).startswith(str(m))


def test_both_commands_write_the_page_of_the_library(tmp_path):
    run("generate polymod -n 300 --seed 1 -o net --report generated.html")
    run("measure net --report measured.html")  # finds the built-in model again
    model = stcm.load_model("polymod")
    expected = stcm.network_page(model.sample(300, seed=1), model, title="net").html()
    assert {(tmp_path / name).read_text("utf-8") for name in ("generated.html", "measured.html")} == {expected}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate polymod -n 100 -o net --report nodes.csv", "already exists"),
        ("generate polymod -n 100 -o net --report net/page.html", "beside it"),
        ("measure edges.csv --report edges.csv --force", "cannot replace"),
        ("measure edges.csv --model polymod", "Add --report"),
        ("measure edges.csv --model polymod --report page.html", "the model does not"),
        ("measure edges.csv --component all", "weak or strong"),
    ],
)
def test_errors_name_the_cause_and_leave_nothing(tmp_path, line, message):
    with pytest.raises(stcm.StcmError, match=message):
        run(line)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "nodes.csv"]


def test_only_a_plot_loads_matplotlib_and_none_loads_pyplot():
    script = """
import sys, stcm
from stcm.cli.app import app
app("generate polymod -n 100 -o net".split(), standalone_mode=False)
app("measure net".split(), standalone_mode=False)
print("loaded:", "matplotlib" in sys.modules)
stcm.plot_mixing(stcm.read_network("net"))._repr_html_()
print("loaded:", "matplotlib.pyplot" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).count("loaded: False") == 2
