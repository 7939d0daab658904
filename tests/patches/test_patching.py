import hashlib
import io
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from support.runner import command

from opgain.base.errors import InputError
from opgain.base.paths import data_path
from opgain.toolchain import patching

FOLDERS = ["gem5-patches", "binutils-patches"]
VERSION_LINES = {
    "gem5": 'const char *gem5Version = "{}";\n',
    "binutils": "m4_define([BFD_VERSION], [{}])\n",
}


def snapshot(tree):
    return {
        str(path.relative_to(tree)): path.is_file() and (path.read_bytes(), path.stat().st_mode)
        for path in tree.rglob("*")
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def stand_in(folder, tree):
    """The shipped patches, aimed at files of numbered lines in place of the real ones."""
    patches = patching.load_patches(folder)
    version = VERSION_LINES[patches.product].format(patches.version)
    write(tree / patches.version_file, version.encode())
    hashes = {}
    for name, insertions in patches.insertions.items():
        content = b"".join(b"line %d\x0c\n" % (i + 1) for i in range(max(insertions) + 3))
        write(tree / name, content)
        (tree / name).chmod(0o755)
        hashes[name] = hashlib.sha256(content).hexdigest()
    return replace(patches, originals=hashes)


def git_apply(folder, tree):
    files = sorted(data_path(folder).glob("*.patch"))
    subprocess.run(["git", "apply", "--unidiff-zero", *files], cwd=tree, check=True)


def assert_same_as_git(patches, folder, tree, twin):
    shutil.copytree(tree, twin)
    git_apply(folder, twin)
    assert patches.apply(tree)
    for name in patches.insertions:
        assert (twin / name).read_bytes() == (tree / name).read_bytes()
    assert patches.apply(twin)  # git brought the lines; this brings our own files
    assert snapshot(twin) == snapshot(tree)


@pytest.fixture
def tree(tmp_path):
    return tmp_path / "tree"


@pytest.fixture
def patches(tree, monkeypatch):
    patches = stand_in("gem5-patches", tree)
    monkeypatch.setattr(patching, "load_patches", lambda folder: patches)
    return patches


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_target_has_a_hash_and_one_patch_that_only_adds_lines(folder):
    files = [patching.parse_patch(p.read_bytes()) for p in data_path(folder).glob("*.patch")]
    targets = sorted(name for file in files for name in file)
    assert targets == sorted(patching.load_patches(folder).originals)


@pytest.mark.parametrize(
    "hunk",
    [
        b"@@ -3 +3 @@\n-old\n+new\n",
        b"@@ -3,1 +3,2 @@\n context\n+new\n",
        b"@@ -3,0 +4 @@ int main()\n+new\n",
        b"@@ -3,0 +4,2 @@\n+new\n",
    ],
    ids=["removal", "context", "quoted heading", "truncated"],
)
def test_a_patch_with_anything_but_added_lines_is_refused(hunk):
    with pytest.raises(ValueError, match="more than add lines"):
        patching.parse_patch(b"--- a/file\n+++ b/file\n" + hunk)


@pytest.mark.parametrize("folder", FOLDERS)
def test_git_apply_gives_the_same_files(folder, tree, tmp_path):
    assert_same_as_git(stand_in(folder, tree), folder, tree, tmp_path / "twin")


def test_patching_twice_and_undoing_twice(patches, tree, capsys):
    before = snapshot(tree)
    assert "is patched" in command(capsys, "gem5", "patch", tree).out
    patched = snapshot(tree)
    assert patched["src/opgain/plugin.h"][0] == data_path("include/opgain/plugin.h").read_bytes()
    again = command(capsys, "gem5", "patch", tree)
    assert (again.status, again.out) == (0, f"{tree} is already patched.\n")
    assert snapshot(tree) == patched

    assert "as it was before" in command(capsys, "gem5", "patch", "--undo", tree).out
    assert "is not patched" in command(capsys, "gem5", "patch", "--undo", tree).out
    assert snapshot(tree) == before


@pytest.mark.parametrize(
    ("name", "change", "complaint"),
    [
        ("src/arch/arm/mmu.cc", lambda text: text + b"mine\n", "mmu.cc has been edited"),
        ("src/arch/arm/mmu.cc", lambda text: text.replace(b"\n", b"\r\n"), "Windows line ends"),
        ("src/arch/arm/mmu.cc", lambda text: None, "mmu.cc is missing"),
        ("src/opgain/bus.cc", lambda text: b"mine\n", "bus.cc was edited"),
        ("src/base/version.cc", lambda text: text.replace(b"24.0", b"25.1"), "gem5 25.1.0.1, but"),
        ("src/base/version.cc", lambda text: None, "not a source tree of gem5"),
    ],
)
@pytest.mark.parametrize("undo", [False, True])
def test_one_wrong_file_leaves_the_whole_tree_alone(
    patches, tree, capsys, name, change, complaint, undo
):
    if undo or name in patches.new_files:
        patches.apply(tree)
    path = tree / name
    content = change(path.read_bytes() if path.exists() else b"")
    if content is None:
        path.unlink()
    else:
        write(path, content)
    before = snapshot(tree)
    assert complaint in command(capsys, "gem5", "patch", tree, *["--undo"] * undo).sentence(2)
    assert snapshot(tree) == before


def test_a_patch_that_git_applied_twice_is_noticed(patches, tree):
    git_apply("gem5-patches", tree)
    git_apply("gem5-patches", tree)
    with pytest.raises(InputError, match="has been edited"):
        patches.apply(tree)


def test_a_full_disk_half_way_leaves_the_tree_as_it_was(patches, tree, monkeypatch):
    before = snapshot(tree)

    class FillsUp(io.FileIO):
        def write(self, content):
            if content == patches.new_files["src/opgain/hooks.cc"]:
                raise OSError(28, "No space left on device")
            return super().write(content)

    monkeypatch.setattr("opgain.base.files.open", FillsUp, raising=False)
    with pytest.raises(InputError, match=r"No space left on device\. Nothing was changed"):
        patches.apply(tree)
    assert snapshot(tree) == before


def test_the_tree_that_gem5_was_built_in_has_exactly_these_patches(tree, tmp_path):
    patches = patching.load_patches("gem5-patches")
    folders = Path(os.environ.get("OPGAIN_GEM5", "/")).resolve().parents
    real = next((folder for folder in folders if (folder / patches.version_file).exists()), None)
    if real is None:
        pytest.skip("OPGAIN_GEM5 does not name a gem5 binary inside its source tree")
    ours = (*patches.new_files, patches.digest_file, patching.RECEIPT)
    for name in (patches.version_file, *patches.insertions, *ours):
        write(tree / name, (real / name).read_bytes())
    assert not patches.apply(tree)
    assert patches.undo(tree)
    assert_same_as_git(patches, "gem5-patches", tree, tmp_path / "twin")


def patch_as_another_release(patches, tree):
    """It adds other lines, also to a file that we leave alone, and has a file that we lack."""
    other = "src/cpu/other.cc"
    insertions = {
        "src/cpu/o3/inst_queue.cc": {3: [b"old\n"], 9: [b"old\n", b"older\n"]},
        other: {1: [b"old\n"]},
    }
    replace(
        patches,
        originals=patches.originals | {other: hashlib.sha256(b"theirs\n").hexdigest()},
        insertions=insertions,
        new_files={"src/opgain/bus.cc": b"old", "src/opgain/gone/gone.cc": b"old"},
    ).apply(tree)


@pytest.mark.parametrize("step", ["apply", "undo"])
def test_the_receipt_lets_any_release_take_out_anothers_patches(patches, tree, tmp_path, step):
    write(tree / "src/cpu/other.cc", b"theirs\n")
    twin = shutil.copytree(tree, tmp_path / "twin")
    patch_as_another_release(patches, tree)
    assert getattr(patches, step)(tree)
    getattr(patches, step)(twin)
    assert snapshot(tree) == snapshot(twin)


@pytest.mark.parametrize(
    "receipt",
    [None, b"", b"[]", b'{"format": 2, "files": {}}', b'{"format": 1, "files": {"a": {}}}'],
)
@pytest.mark.parametrize("undo", [False, True])
def test_a_patched_tree_without_a_usable_receipt_is_left_for_a_clean_copy(
    patches, tree, capsys, receipt, undo
):
    write(tree / "src/cpu/other.cc", b"theirs\n")
    patch_as_another_release(patches, tree)
    (tree / patching.RECEIPT).unlink()
    if receipt is not None:
        write(tree / patching.RECEIPT, receipt)
    before = snapshot(tree)
    said = command(capsys, "gem5", "patch", tree, *["--undo"] * undo).sentence(2)
    assert "patch a clean copy of gem5 24.0.0.1" in said
    assert snapshot(tree) == before


def test_a_receipt_cannot_name_a_file_outside_the_tree(patches, tree, tmp_path):
    write(tmp_path / "mine", b"mine")
    entry = {"sha256": hashlib.sha256(b"mine").hexdigest(), "original": None, "added": []}
    write(tree / patching.RECEIPT, json.dumps({"format": 1, "files": {"../mine": entry}}).encode())
    with pytest.raises(InputError, match="is damaged"):
        patches.undo(tree)
    assert (tmp_path / "mine").exists()


def test_the_tree_states_a_digest_that_follows_every_patch_and_file(patches, tree):
    patches.apply(tree)
    assert (tree / patches.digest_file).read_text() == f'"{patches.digest()}"\n'
    lines = replace(patches, insertions={**patches.insertions, "src/arch/arm/mmu.cc": {1: [b"\n"]}})
    header = replace(patches, new_files={**patches.new_files, "src/opgain/host_bus.h": b""})
    assert len({patches.digest(), lines.digest(), header.digest()}) == 3
