"""The folder under faults, with real processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import graphdsm
from graphdsm.core.bundle import digest
from graphdsm.store import folder as folders
from graphdsm.store.saving import creating

pytestmark = pytest.mark.filterwarnings("ignore:.*has no neighbours")

FAULTY = """
import os, resource, signal, sys
from graphdsm.cli import main

fault, step = sys.argv[1], int(sys.argv[2])
sync = os.fsync

def faulty_sync(descriptor):
    global step
    step -= 1
    if step == 0 and fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if step == 0:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    sync(descriptor)

os.fsync = faulty_sync
main(sys.argv[3:])
"""


def files(folder):
    return sorted(path.name for path in folder.rglob("*") if path.name != "lock")


def test_a_saved_network_answers_alike(net, tmp_path):
    net.save(tmp_path / "net")
    opened = graphdsm.open(tmp_path / "net")
    assert opened.manifest == net.manifest
    assert opened.graph().succ == net.graph().succ
    opened.vectors("text")[1][:] = 0
    assert opened.similarity("w00", "w01") == net.similarity("w00", "w01")


def test_a_reader_outlives_a_replacement_and_users_files_survive(net, world_net, tmp_path):
    net.save(tmp_path / "net")
    (tmp_path / "net" / "notes.txt").write_text("mine")
    reader = graphdsm.open(tmp_path / "net")
    with pytest.raises(graphdsm.StorageError, match="--force"):
        net.save(tmp_path / "net")
    graphdsm.open(world_net).save(tmp_path / "net", force=True)
    assert reader.neighbors("w00") == net.neighbors("w00")
    assert files(tmp_path / "net") == sorted([*files(world_net), "notes.txt"])


@pytest.mark.parametrize(("fault", "step"), [("kill", 1), ("kill", 4), ("full", 1)])
@pytest.mark.parametrize("command", ["build", "fuse", "align"])
def test_a_killed_or_starved_writer_leaves_the_old_network(run, net, inputs, tmp_path, command, fault, step):
    (tmp_path / "docs.tsv").write_text("".join(f"{i}.jpg\ten\tw0{i % 3} and w1{i % 4}\n" for i in range(12)))
    np.savez(
        tmp_path / "rows.npz", names=[f"{i}.jpg" for i in range(12)], rows=np.random.default_rng(0).random((12, 5))
    )
    args = {
        "build": ["--vectors", f"v={inputs / 'city.vec'}", "--force"],
        "fuse": ["text", "visual", "--how", "add"],
        "align": ["--documents", tmp_path / "docs.tsv", "--image-features", tmp_path / "rows.npz"],
    }[command]
    for folder in ("clean", "net"):
        net.save(tmp_path / folder)
    run(command, tmp_path / "clean", *args)
    line = [sys.executable, "-c", FAULTY, fault, str(step), command, tmp_path / "net", *args]
    failed = subprocess.run(line, capture_output=True, text=True)
    assert failed.returncode == (-signal.SIGKILL if fault == "kill" else 1)
    assert fault == "kill" or ("Cannot write to" in failed.stderr and "Traceback" not in failed.stderr)
    assert graphdsm.open(tmp_path / "net").graph().succ == net.graph().succ
    run(command, tmp_path / "net", *args)
    assert files(tmp_path / "net") == files(tmp_path / "clean")


def test_a_build_killed_while_reading_is_cleaned_up_by_the_next(run, inputs, tmp_path):
    os.mkfifo(tmp_path / "text.txt")
    line = [sys.executable, "-m", "graphdsm", "build", tmp_path / "net", "--text", tmp_path / "text.txt"]
    process = subprocess.Popen(line)
    while process.poll() is None and not list((tmp_path / "net").glob("*/scratch/*")):
        time.sleep(0.05)
    assert "Another process is writing" in run("build", tmp_path / "net", "--text", inputs / "hindi.txt", fails=True)
    process.kill()
    process.wait()
    for folder in ("net", "clean"):
        run("build", tmp_path / folder, "--text", inputs / "hindi.txt")
    assert files(tmp_path / "net") == files(tmp_path / "clean")


def test_a_build_with_no_room_for_its_text_says_so(tmp_path):
    (tmp_path / "text.txt").write_text("one two three\n" * 400_000)
    script = "import resource, graphdsm.cli as c; resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21)); c.main()"
    line = [sys.executable, "-c", script, "build", tmp_path / "net", "--text", tmp_path / "text.txt"]
    failed = subprocess.run(line, capture_output=True, text=True)
    assert failed.returncode == 1 and f"Error: Cannot write to {tmp_path / 'net'}" in failed.stderr
    assert files(tmp_path) == ["text.txt"]


def test_a_second_writer_is_told(net, tmp_path):
    net.save(tmp_path / "net")
    line = [sys.executable, "-m", "graphdsm", "fuse", tmp_path / "net", "text", "visual", "--how", "add"]
    with creating(tmp_path / "net", force=True):
        second = subprocess.run(line, capture_output=True, text=True)
    assert second.returncode == 1 and "Another process is writing" in second.stderr


@pytest.mark.parametrize("damage", ["cut", "flipped", "gone"])
def test_any_damaged_file_is_named_and_force_mends_it(net, tmp_path, damage):
    net.save(tmp_path / "net")
    for path in [path for path in (tmp_path / "net").rglob("*.*") if path.is_file()]:
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.unlink() if damage == "gone" else path.write_bytes(content[:-9] if damage == "cut" else content)
        with pytest.raises(graphdsm.StorageError, match=path.name):
            graphdsm.open(tmp_path / "net").save(tmp_path / "copy")
        net.save(tmp_path / "net", force=True)
    assert graphdsm.open(tmp_path / "net").graph().succ == net.graph().succ


def test_a_newer_format_is_named(net, tmp_path):
    net.save(tmp_path / "net")
    path = tmp_path / "net" / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 3}))
    with pytest.raises(graphdsm.StorageError, match="format version 3"):
        graphdsm.open(tmp_path / "net")


@pytest.mark.parametrize(
    ("name", "message"), [("pickled.{}.npy", "Python objects"), ("../../x.{}.npy", "foreign file")]
)
def test_a_crafted_folder_runs_no_code_and_reads_nothing_outside(net, tmp_path, name, message):
    net.save(tmp_path / "net")
    np.save(tmp_path / "object.npy", np.array([{}]))
    name = name.format(digest([(tmp_path / "object.npy").read_bytes()]))
    shutil.copy(tmp_path / "object.npy", tmp_path / "net" / folders.DATA / name)
    manifest = json.loads((tmp_path / "net" / "manifest.json").read_text())
    del manifest["digest"]
    manifest["bundles"]["edges.text"]["weight"]["files"]["npy"] = name
    (tmp_path / "net" / "manifest.json").write_text(
        json.dumps(manifest | {"digest": digest([json.dumps(manifest).encode()])})
    )
    with pytest.raises(graphdsm.StorageError, match=message):
        graphdsm.open(tmp_path / "net").neighbors("w00", "text")


def test_a_copy_from_a_partly_loaded_database_still_scores(net, neo4j_uri, tmp_path):
    graphdsm.to_neo4j(net, layers=["fused"])
    with graphdsm.open(neo4j_uri) as loaded:
        loaded.save(tmp_path / "copy")
    copy = graphdsm.open(tmp_path / "copy")
    assert copy.similarity("w00", "w01", "correlation") == net.similarity("w00", "w01", "correlation")
