"""After a deliberate change, `pytest tests/tui/reviewer --snapshot-update` makes them again."""

import json

import pytest

from meditate.core.judge.judge import Judge
from meditate.tui.screens import history
from tests.core.review.shop import AUTH, CAPPED, RAISES, shop_judge
from tests.helpers import shadow
from tools.driving import press, settle

WIDE = (110, 30)
SMALL = (80, 24)
TO_CONFLICT = ("g", "n")
SCREENS = {
    "duplicate": ("p",),
    "conflict": TO_CONFLICT,
    "decided": ("a", "r", "s", "k", "k", "k", "k"),
    "moot": (*TO_CONFLICT, "d", "1", "g", "j", "j", "j"),
    "unified": ("p", "m"),
    "file": ("h", "h", "h"),
    "members": ("n", "space", "2"),
    "editor": ("p", "e", '" It takes 30 ms."'),
    "correction": (*TO_CONFLICT, "e", "tab", '" Since v2."', "enter"),
    "which-entry": (*TO_CONFLICT, "d"),
    "target": ("v", "j", "t"),
    "user-entry": ("G", "2"),
    "filter": ("/", '"kind:conflict"'),
    "accept-many": ("A",),
    "preview": ("a", *TO_CONFLICT, "2", "w"),
    "summary": ("a", *TO_CONFLICT, "E", "w", "enter"),
    "help": ("?",),
    "quit": ("a", "q"),
}


@pytest.fixture
def looks(snap_compare):
    def compare(app, keys=(), size=WIDE):
        async def run(pilot):
            await settle(pilot)
            await press(pilot, *keys)

        return snap_compare(app, terminal_size=size, run_before=run)

    return compare


@pytest.mark.parametrize("name", SCREENS)
def test_screen(looks, reviewer, shop, name):
    assert looks(reviewer(), SCREENS[name])


@pytest.mark.parametrize("keys", [("p",), (*TO_CONFLICT, "c")], ids=["duplicate", "code"])
def test_small(looks, reviewer, shop, keys):
    assert looks(reviewer(), keys, SMALL)


def test_very_wide_and_light(looks, reviewer, shop):
    assert looks(reviewer(theme="light"), ["n"], (220, 24))


def test_no_color(looks, reviewer, shop, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert looks(reviewer(), ["a", *TO_CONFLICT])


def test_clean_store(looks, reviewer, project):
    project.write(AUTH, shadow("src/auth.py", {"validate": [RAISES]}))
    assert looks(reviewer(), size=SMALL)


def test_download_offer_and_unreadable_file(looks, reviewer, project, monkeypatch):
    monkeypatch.setattr("meditate.core.judge.local.models.DOWNLOAD_MB", 400)
    project.write(AUTH, b"# Shadow: src/auth.py\n\xff\n")
    assert looks(reviewer(lambda name, progress: Judge(fell_back=True)), size=SMALL)


def test_refused_lines(looks, reviewer, shop):
    good = {"action": "delete", "file": "src/cart.py.md", "symbol": "add", "entry": CAPPED}
    lines = [json.dumps(good), "{oops", json.dumps(good | {"entry": "Not there."})]
    assert looks(reviewer(findings="\n".join(lines).encode()), ["N"], SMALL)


def test_history(looks, reviewer, shop, monkeypatch):
    monkeypatch.setattr(history, "when", lambda record: "2026-06-15 12:00")
    shop.scan(shop_judge()).decide("near-duplicate").write()
    assert looks(reviewer(), ["H"])


def test_dismissed(looks, reviewer, shop):
    shop.scan(shop_judge()).decide("near-duplicate", "reject").write()
    assert looks(reviewer(), ["D"], SMALL)


def test_offer_to_restore(looks, reviewer, drive, shop):
    @drive()
    async def earlier(pilot, screen):
        await press(pilot, "a", "r")

    assert looks(reviewer())


def test_memory_with_its_budget(looks, reviewer, project):
    project.write("MEMORY.md", "# Notes\n\n## Deploys\n- Tag first.\n\n## Deploys\n- Then push.\n")
    assert looks(reviewer(lambda name, progress: Judge()), ["a"])
