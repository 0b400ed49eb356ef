"""The reviewer with judges that are slow or fail, with given findings, and with other programs."""

import json
import sys
import threading
from contextlib import nullcontext
from pathlib import Path

import pytest

from meditate.core.errors import JudgeError
from meditate.core.judge.judge import Judge
from meditate.core.judge.protocols import Investigation
from meditate.tui.actions.outside import editor_command
from meditate.tui.app import report
from tests.core.review.shop import AUTH, CAPPED, CART, RAISES, RETURNS, shop_judge
from tools.driving import press, screen_text, settle, until


def test_deciding_writing_and_quitting_work_mid_scan(drive, shop):
    judge, stopped = shop_judge(), threading.Event()
    judge.comparer.compare = lambda questions: [(0, f"Stopped: {stopped.wait(60)}")]
    judge.comparer.close = stopped.set

    @drive(opener=lambda name, progress: judge, scan=False)
    async def app(pilot, screen):
        await until(pilot, lambda: screen.card)
        await press(pilot, "a", "w", "enter", "q", scan=False)
        assert (screen.finished, pilot.app.return_code) == (None, 0)

    assert stopped.is_set()
    assert shop.read(CART).count(CAPPED) == 1


@pytest.mark.parametrize(("named", "keys"), [("local", []), ("auto", ["L"])])
def test_rule_findings_are_usable_while_the_models_download(drive, shop, named, keys):
    arrived, asked = threading.Event(), []

    def opener(name, progress):
        asked.append(name)
        if name == "auto":
            return Judge(fell_back=True)
        progress(100_000_000, 400_000_000)
        arrived.wait(60)
        return shop_judge()

    @drive(opener=opener, judge=named, scan=False)
    async def app(pilot, screen):
        await until(pilot, lambda: screen.finished)
        assert named == "local" or asked == ["auto"]
        await press(pilot, *keys, "a", scan=False)
        await until(pilot, lambda: "100/400 MB" in screen_text(pilot.app))
        arrived.set()
        await until(pilot, lambda: screen.outline.root.open == 4)
        assert len(screen.review.decisions) == 1


@pytest.mark.parametrize(("named", "keys", "code"), [("local", [], 2), ("auto", ["L"], 0)])
def test_a_failed_download_is_said_with_the_next_step(drive, shop, capsys, named, keys, code):
    def opener(name, progress):
        if name == "local":
            raise JudgeError("The hub cannot be reached.")
        return Judge(fell_back=True)

    @drive(opener=opener, judge=named)
    async def app(pilot, screen):
        await press(pilot, *keys)
        await until(pilot, lambda: "L tries again" in screen_text(pilot.app))
        assert screen.outline.root.open == 1

    assert (report(app), capsys.readouterr().err) == (code, "The hub cannot be reached.\n")


def test_unjudged_pairs_are_never_called_clean(drive, shop, capsys):
    shop.scan().accept_all().write()
    judge = shop_judge()
    judge.comparer.compare = lambda questions: ((n, "It timed out.") for n in range(len(questions)))

    @drive(opener=lambda name, progress: judge, judge="openai")
    async def app(pilot, screen):
        assert "the scan is incomplete" in screen_text(pilot.app)

    assert report(app) == 2
    assert "unjudged: It timed out." in capsys.readouterr().err


def test_investigating_leaves_the_reviewer_usable_and_then_recommends(drive, shop):
    answered = threading.Event()

    class Assistant:
        def investigate(self, a, b, code, first_line):
            answered.wait(60)
            return Investigation("b", f"It has {code.count('return')} returns.", (7,))

        def merge(self, texts):
            raise JudgeError("It does not word merges.")

    judge = shop_judge()
    judge.assistant = Assistant()

    @drive(opener=lambda name, progress: judge)
    async def app(pilot, screen):
        await press(pilot, "g", "n")
        await pilot.press("i", "n", "r")
        assert len(screen.review.decisions) == 1
        answered.set()
        await press(pilot, "R", "g", "n")
        assert screen.card.reason == "It has 2 returns. (line 7)"
        await press(pilot, "a")
        assert screen.review.decisions[-1].choice == "b"


def test_given_findings_are_reviewed_and_do_not_return_once_written(drive, shop):
    line = {"action": "conflict", "file": "src/auth.py.md", "entry_a": RAISES, "entry_b": RETURNS}
    given = f"{json.dumps(line | {'resolution': 'verified_b'})}\n{{oops\n"

    @drive(findings=given.encode())
    async def app(pilot, screen):
        assert "Line 2 was refused" in screen_text(pilot.app)
        await press(pilot, "a", "w", "enter", "enter")
        assert screen.outline.rows == []

    assert f"{RAISES}\n  _(refuted" in shop.read(AUTH)


def test_given_findings_without_a_line_end_in_an_error(drive, shop, capsys):
    @drive(findings=b"I found nothing.\n")
    async def app(pilot, screen):
        assert "holds no JSON line" in screen_text(pilot.app)

    assert report(app) == 2


def test_the_editor_opens_at_the_line_and_its_changes_show(drive, shop, monkeypatch, tmp_path):
    script = tmp_path / "editor.py"
    script.write_text(
        "import pathlib, sys\n"
        "file = pathlib.Path(sys.argv[2])\n"
        "rows = file.read_bytes().split(b'\\n')\n"
        "rows[int(sys.argv[1]) - 1] = b'- Edited.'\n"
        "file.write_bytes(b'\\n'.join(rows))\n"
    )
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{script}"')
    monkeypatch.setenv("EDITOR", "no-such-editor")

    @drive()
    async def app(pilot, screen):
        pilot.app.suspend = nullcontext
        await press(pilot, "o")
        await until(pilot, lambda: screen.outline.cursor.state == "stale")
        monkeypatch.delenv("VISUAL")
        await settle(pilot)
        await press(pilot, "o")
        assert "“no-such-editor” was not found" in screen_text(pilot.app)

    assert "## `add`\n\n- Edited.\n" in shop.read(CART)


def test_the_shell_starts_in_the_project_and_returns_to_the_finding(drive, shop, monkeypatch):
    ran = []
    monkeypatch.setenv("SHELL", sys.executable)
    monkeypatch.setenv("COMSPEC", sys.executable)

    @drive()
    async def app(pilot, screen):
        pilot.app.suspend, before = nullcontext, screen.outline.cursor
        monkeypatch.setattr(
            "subprocess.run", lambda command, **how: ran.append((command, how["cwd"]))
        )
        await press(pilot, "!")
        assert screen.outline.cursor is before

    assert ran == [([sys.executable], shop.root)]


@pytest.mark.parametrize(
    ("editor", "command"),
    [("code --wait", "code --wait --goto a.md:7"), ("hx", "hx a.md:7"), ("vim", "vim +7 a.md")],
)
def test_each_editor_is_given_the_line_in_its_own_way(editor, command):
    assert editor_command(editor, Path("a.md"), 7) == command.split()
