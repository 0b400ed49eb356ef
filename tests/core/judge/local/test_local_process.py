"""The models' processes: late to start, quick to stop, and never left behind."""

import subprocess
import sys
import threading
import time

import psutil
import pytest

from meditate.core.errors import JudgeError
from meditate.core.judge.local.comparer import LocalComparer
from meditate.core.judge.local.embedder import LocalEmbedder
from meditate.core.judge.protocols import Question

QUESTIONS = [Question(f"Job {n} runs nightly.", "Backups are encrypted.") for n in range(5000)]


def children():
    return set(psutil.Process().children(recursive=True))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_nothing_heavy_is_loaded_until_a_pair_needs_it():
    script = """
import sys, psutil
from meditate.core.judge.local import comparer, embedder, models
embedder.LocalEmbedder()
judge = comparer.LocalComparer()
assert models.is_downloaded() and judge.accepts("Plain words") and not list(judge.compare([]))
heavy = {"numpy", "onnxruntime", "huggingface_hub", "tokenizers"} & set(sys.modules)
print(heavy, psutil.Process().children())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set() []\n"


def test_close_from_another_thread_stops_the_work():
    before, comparer = children(), LocalComparer()
    closer = threading.Thread(
        target=lambda: (wait_until(lambda: children() - before), comparer.close())
    )
    closer.start()
    with pytest.raises(JudgeError, match="was stopped"):
        list(comparer.compare(QUESTIONS))
    closer.join()
    with pytest.raises(JudgeError, match="was stopped"):
        list(comparer.compare(QUESTIONS))
    assert not children() - before


def test_answers_to_an_abandoned_request_do_not_reach_the_next(comparer):
    answers = comparer.compare(QUESTIONS)
    next(answers)
    answers.close()
    assert [index for index, _ in comparer.compare(QUESTIONS[:1])] == [0]


def test_a_killed_process_is_a_plain_error_and_the_next_request_starts_anew():
    before, embedder = children(), LocalEmbedder()
    embedder.embed(["first"])
    for child in children() - before:
        child.kill()
    with pytest.raises(JudgeError, match="ended early"):
        embedder.embed(["second"])
    assert len(embedder.embed(["third"])) == 1
    del embedder
    wait_until(lambda: not children() - before)


def test_the_process_dies_with_its_parent():
    script = """
from meditate.core.judge.local.embedder import LocalEmbedder
embedder = LocalEmbedder()
print(len(embedder.embed(["text"])), flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        assert parent.stdout.readline().strip() == b"1"
        worker = psutil.Process(parent.pid).children(recursive=True)[-1]
        parent.kill()

    def ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(ended)


def test_modules_in_the_current_folder_are_not_imported(tmp_path, monkeypatch):
    for name in "numpy", "tokenizers", "json":
        (tmp_path / f"{name}.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    assert len(LocalEmbedder().embed(["text"])) == 1
