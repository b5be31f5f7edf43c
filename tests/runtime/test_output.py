import pytest

import stcm
from stcm.runtime.output import whole_output


def write_folder(path, text, overwrite=False, fail=None):
    with whole_output(path, overwrite) as draft:
        draft.mkdir()
        (draft / "network.json").write_text(text)
        if fail:
            raise fail


@pytest.mark.parametrize(("fault", "seen"), [(KeyboardInterrupt,) * 2, (OSError(28, "No space left"), stcm.StcmError)])
def test_a_failed_write_leaves_what_was_there(tmp_path, fault, seen):
    write_folder(tmp_path / "out", "old")
    with pytest.raises(seen):
        write_folder(tmp_path / "out", "new", overwrite=True, fail=fault)
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "network.json"]
    assert (tmp_path / "out/network.json").read_text() == "old"


def test_a_folder_is_replaced_only_when_asked(tmp_path):
    write_folder(tmp_path / "out", "old")
    with pytest.raises(stcm.StcmError, match="--force"):
        write_folder(tmp_path / "out", "new")
    write_folder(tmp_path / "out", "new", overwrite=True)
    assert (tmp_path / "out/network.json").read_text() == "new"


@pytest.mark.parametrize("names", [["thesis.tex"], ["network.json", "thesis.tex"], ["edges.csv"]])
def test_a_users_own_files_are_never_replaced(tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("mine")
    with pytest.raises(stcm.StcmError, match=names[-1]):
        write_folder(tmp_path, "new", overwrite=True)
    assert {path.read_text() for path in tmp_path.iterdir()} == {"mine"}
