import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from shared_data import shared

import stcm
from stcm.models.store import BUILT_IN

RELEASED = Path(__file__).with_name("released")


def models():
    pmfs, labels = [stats.poisson(3), [0.1, 0.2, 0.4]], ["é=1", '"<b>']
    yield stcm.DistributionModel([1, 2], pmfs, [[1, 2], [3, 4]], labels=labels, balance="average")
    yield stcm.DistributionModel([1, 2], pmfs, [[1, 2], [3, 4]], in_degrees=pmfs[::-1], in_mixing=np.ones((2, 2)))
    yield stcm.SequenceModel([0, 0, 2], [[1, 0, 1], [1, 0, 0], [1, 0, 0]], ids=["007", "b", "c"])
    yield stcm.load_model("polblogs")


@pytest.mark.parametrize("model", list(models()), ids=repr)
def test_a_saved_model_gives_the_same_networks(model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded = stcm.load_model(tmp_path / "model.json")
    before, after = (each.sample(900, p=0.5, seed=1) for each in (model, loaded))
    assert np.array_equal(before.edges, after.edges)
    assert before.nodes.equals(after.nodes)
    assert before.report.model["checksum"] == after.report.model["checksum"]
    assert loaded.observed == model.observed


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.json")), ids=lambda path: path.name)
def test_released_formats_open_whole(path, tmp_path):
    stcm.load_model(path).save(tmp_path / "again.json")
    original, again = (json.loads(file.read_bytes()) for file in (path, tmp_path / "again.json"))
    assert {key: again[key] for key in original if "version" not in key}.items() <= original.items()


def test_saving_replaces_only_when_asked(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("mine")
    with pytest.raises(stcm.StcmError, match="already exists"):
        stcm.load_model("polymod").save(path)
    assert path.read_text() == "mine"
    stcm.load_model("polymod").save(path, overwrite=True)
    assert stcm.load_model(path).labels[0] == "[0,20)"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "is damaged"),
        (lambda text: "[1, 2]", "not an stcm model file"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 99'), "format 99, newer"),
        (lambda text: text.replace('"distribution"', '"other"'), "'other' is missing or unknown"),
        (lambda text: text.replace('"shares": [', '"shares": [-'), r"shares\[0\] is -"),
    ],
)
def test_damaged_files(damage, message, tmp_path):
    (tmp_path / "bad.json").write_text(damage((BUILT_IN / "polymod.json").read_text("utf-8")), "utf-8")
    with pytest.raises(stcm.StcmError, match=rf"bad\.json.*{message}"):
        stcm.load_model(tmp_path / "bad.json")


@settings(max_examples=300)
@given(st.data(), st.sampled_from(sorted(RELEASED.glob("*.json"))))
def test_any_replaced_value_gives_a_model_or_a_clear_error(tmp_path, data, path):
    content = holder = json.loads(path.read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], list | dict) and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, -1, 0, 0.5, 7, 1e308, 10**30, "x", [], [[]], [None], {}, True]))
    (tmp_path / "model.json").write_text(json.dumps(content))
    try:
        outcome = stcm.load_model(tmp_path / "model.json").sample(12, p=0.5, seed=1).nodes.height
    except stcm.StcmError:
        outcome = "refused"
    assert outcome in (12, "refused")


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(stcm.StcmError, match="polblogs, polymod"):
        stcm.load_model("polimod")


def test_the_script_remakes_the_built_in_models(tmp_path):
    script = Path(__file__).parents[2] / "scripts/make_builtin_models.py"
    subprocess.run([sys.executable, script, shared(""), "-o", tmp_path], check=True)
    for path in BUILT_IN.glob("*.json"):
        made, kept = (
            json.loads(file.read_bytes(), parse_float=lambda text: round(float(text), 9))
            for file in (tmp_path / path.name, path)
        )
        assert made | {"stcm_version": ""} == kept | {"stcm_version": ""}
