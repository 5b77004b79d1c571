"""What a save may replace, and how damage to it shows."""

import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rashomon_dalex as rd
from rashomon_dalex.storage import folder
from rashomon_dalex.storage.folder import MANIFEST, new_file, new_folder

FORMAT_1 = Path(__file__).parent / "saved" / "format_1"


def save(path, value, *names, overwrite=True):
    with new_folder(Path(path), overwrite=overwrite) as draft:
        for name in names:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(str(value))
        folder.write(draft, "kind", {"é": 1e-7}, {"table": pd.DataFrame({"a": [value]})})
    return path


def contents(path):
    return {f.relative_to(path).as_posix(): f.is_file() and f.read_bytes() for f in path.rglob("*")}


def test_only_the_earlier_saves_files_are_replaced(tmp_path):
    save(tmp_path, 1, "h2o/model_0", "h2o/model_0_0/frame")
    mine = ["figure1.pdf", "h2o/notes.txt", "mine.parquet"]
    for name in mine:
        (tmp_path / name).write_text("mine")
    (tmp_path / "empty").mkdir()
    save(tmp_path, 2)
    assert set(contents(tmp_path)) == {*mine, "h2o", "empty", "table.parquet", MANIFEST}
    assert folder.read(tmp_path).tables["table"]["a"].item() == 2
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match="notes.txt is not part of the earlier save"):
        save(tmp_path, 3, "h2o/notes.txt")
    assert contents(tmp_path) == before


def test_a_format_1_folder_is_replaced_likewise(post_set, tmp_path):
    path = shutil.copytree(FORMAT_1 / "profile", tmp_path / "saved")
    (path / "figure1.pdf").write_text("mine")
    post_set.predict("test").save(path, overwrite=True)
    assert set(contents(path)) == {"figure1.pdf", "estimates.parquet", "models.parquet", MANIFEST}
    assert folder.read(path).format_version == 2


def test_a_save_with_a_damaged_manifest_can_be_replaced(tmp_path):
    save(tmp_path, 1)
    (tmp_path / MANIFEST).write_text("{")
    (tmp_path / "figure1.pdf").write_text("mine")
    assert folder.read(save(tmp_path, 2)).tables["table"]["a"].item() == 2
    assert (tmp_path / "figure1.pdf").exists()


@pytest.mark.parametrize("failing", range(6))
def test_an_interrupt_after_any_move_leaves_the_earlier_save(tmp_path, monkeypatch, failing):
    before = contents(save(tmp_path, 1, "h2o/old"))
    rename, count = Path.rename, iter(range(100))

    def interrupted(source, destination):
        rename(source, destination)
        if next(count) == failing:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path, 2, "other/new")
    assert contents(tmp_path) == before


def test_what_was_saved_meanwhile_is_not_replaced_unasked(tmp_path):
    with pytest.raises(FileExistsError), new_folder(tmp_path, overwrite=False) as draft:
        folder.write(draft, "kind", {}, {})
        save(tmp_path, 1, overwrite=False)
    assert folder.read(tmp_path).tables["table"]["a"].item() == 1
    with pytest.raises(FileExistsError), new_file(tmp_path / "a.txt", overwrite=False) as draft:
        draft.write_text("late")
        (tmp_path / "a.txt").write_text("first")
    assert (tmp_path / "a.txt").read_text() == "first"


def test_the_working_directory_is_written_into(post_set, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = post_set.predict("test")
    for overwrite in (False, True):
        result.save(".", overwrite=overwrite)
        assert rd.load(".").result.equals(result.result)


@pytest.mark.parametrize("target_exists", [True, False])
def test_links_stay_and_their_targets_are_written(tmp_path, target_exists):
    if target_exists:
        (tmp_path / "real").mkdir()
        (tmp_path / "real.txt").write_text("old")
    links = tmp_path / "link", tmp_path / "link.csv"
    links[0].symlink_to("real")
    links[1].symlink_to("real.txt")
    save(links[0], 1, overwrite=False)
    save(links[0], 2)
    with new_file(links[1], overwrite=True) as draft:
        draft.write_text(draft.suffix)
    assert all(link.is_symlink() for link in links)
    assert folder.read(tmp_path / "real").tables["table"]["a"].item() == 2
    assert (tmp_path / "real.txt").read_text() == ".csv"


def test_a_private_file_stays_private_and_a_pipe_a_pipe(post_set, tmp_path):
    file, pipe = tmp_path / "table.md", tmp_path / "pipe"
    file.touch(0o600)
    post_set.leaderboard.to_markdown(file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        post_set.leaderboard.to_markdown(pipe)
        assert reader.read() == file.read_bytes()


@pytest.mark.parametrize("name", [MANIFEST, "table.parquet", "h2o/model_0"])
def test_a_flipped_bit_is_an_error_that_names_the_file(tmp_path, name):
    file = save(tmp_path, 1, "h2o/model_0") / name
    intact = file.read_bytes()
    bits = np.arange(8 * len(intact))
    for bit in bits if name == MANIFEST else bits[::97]:
        changed = bytearray(intact)
        changed[bit // 8] ^= 1 << int(bit % 8)
        file.write_bytes(changed)
        with pytest.raises(rd.InputError, match=f"is damaged: {name}"):
            folder.read(tmp_path)


def test_windows_line_ends_are_no_damage(tmp_path):
    file = save(tmp_path, 1) / MANIFEST
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert folder.read(tmp_path).info == {"é": 1e-7}


def test_an_unreadable_table_of_format_1_is_named(tmp_path):
    path = shutil.copytree(FORMAT_1 / "set", tmp_path / "set")
    (path / "rows.parquet").write_bytes((path / "rows.parquet").read_bytes()[::-1])
    with pytest.raises(rd.InputError, match="is damaged: rows.parquet"):
        rd.load(path)
