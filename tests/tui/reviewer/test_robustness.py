import random
import re

import pytest
from rich.cells import cell_len

from meditate.core.judge.judge import Judge
from meditate.tui.drawing.ink import wrap
from meditate.tui.keys import KEYS
from meditate.tui.screens.preview import Preview
from tests.core.review.shop import AUTH, SOURCE
from tests.helpers import shadow
from tools.driving import press, screen_text, send, settle

AWKWARD = "v[i] [/x] [bold]b [@click=app.quit]c \x1b]0;title\x07 \x1b[31m \x9b2J \u202eevil 記憶 🧘"
ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
PRESSED = [
    key
    for id, binding in KEYS.items()
    for key in binding.keys.split(",")
    if id not in ("open", "shell", "quit")
] + [*"aaaa12ewwyy", "enter", "enter", "enter", "escape", "escape", "tab", "backspace", "ctrl+s"]


def test_stored_text_is_inert_on_every_screen_and_written_back_unchanged(drive, project):
    long = f"{AWKWARD.replace('evil', 'long')} {'x' * 5000}"
    sections = {
        f"f{AWKWARD}": [AWKWARD] * 3,
        "g": [long, long],
        "h": [f"{AWKWARD[:17]} and other words"] * 2,
    }
    project.write(AUTH, shadow("src/auth.py", sections))
    project.write("src/auth.py", f"# {AWKWARD}\n{SOURCE}")
    screens = [
        ["c"],
        ["m"],
        ["h"],
        ["n", "d"],
        ["escape", "space"],
        ["escape", "t", "1"],
        ["escape", "e"],
        ['" ok"', "enter"],
        ["n", "a", "r", "v"],
        ["w"],
        ["enter", "enter", "H"],
        ["escape", "D"],
        ["enter"],
    ]

    @drive(opener=lambda name, progress: Judge())
    async def app(pilot, screen):
        for keys in screens:
            await press(pilot, *keys)
            text = screen_text(pilot.app)
            assert "v[i] [/x] [bold]b" in text, keys
            assert not ACTIVE.search(text), keys
            assert max(map(cell_len, text.split("\n"))) <= 120, keys

    written = " ".join(project.read(AUTH).split())
    assert f"- {AWKWARD} ok _(" in written
    assert written.count(f"- {long} _(") == 1


@pytest.mark.parametrize("width", [2, 7, 30])
def test_wrapping_cuts_nothing_off(width):
    text = f"- 記憶は大切です。 src/some/long/path.py::name {'x' * 70} 🧘 end\n\n    indented line here"
    rows = ["".join(part.text for part in row.segments) for row in wrap([text], width)]
    assert "".join("".join(rows).split()) == "".join(text.split())
    assert max(map(cell_len, rows)) <= width


@pytest.mark.parametrize(("seed", "size"), [(1, (120, 36)), (2, (80, 24)), (3, (30, 9))])
def test_random_keys_never_crash_and_write_only_when_asked(drive, shop, seed, size):
    shop.write("MEMORY.md", "# Notes\n\n## A\n- Same.\n- Same.\n\n## B\n- One.\n\n## A\n- Two.\n")
    chance = random.Random(seed)

    @drive(size=size)
    async def app(pilot, screen):
        for key in chance.choices(PRESSED, k=120):
            before, stack = shop.files(), pilot.app.screen_stack
            send(pilot.app, key)
            await settle(pilot)
            if shop.files() != before:  # the preview, or a question of the history or rejections
                asked = isinstance(stack[-1], Preview) and key == "enter"
                assert asked or (len(stack) == 3 and key == "y")
        assert pilot.app.is_running
