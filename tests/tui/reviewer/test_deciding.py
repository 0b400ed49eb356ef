from pathlib import Path

import pytest

from meditate.core.errors import MeditateError
from meditate.tui.actions import ACTIONS
from meditate.tui.app import report
from meditate.tui.keys import KEYS
from tests.core.review.shop import AUTH, CAPPED, CART, EXPIRED, RAISES, ROUNDED, SAID
from tests.helpers import bullet
from tools.driving import press, screen_text, send, settle, until

WRITE = ("w", "enter", "enter")


def choices(screen):
    return [decision.choice for decision in screen.review.decisions]


def test_one_key_a_finding_then_write_and_undo(drive, shop, capsys):
    before = shop.files()

    @drive()
    async def app(pilot, screen):
        await press(pilot, "a", "a", "1", "2", "r", "w")
        assert shop.files() == before
        await press(pilot, "enter", "enter")
        assert "Nothing to review" in screen_text(pilot.app)
        assert shop.read(CART).count(CAPPED) == 1
        assert f"{RAISES}\n  _(refuted" in shop.read(AUTH)
        await press(pilot, "H", "u", "y", "escape")
        assert shop.files() == before
        assert screen.outline.root.open == 5

    assert report(app) == 0
    out = capsys.readouterr().out
    assert "Duplicates merged:   3" in out
    assert "Undid write 1" in out


def test_write_with_nothing_decided_changes_nothing(drive, shop, capsys):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "s", "w", "enter", "q")

    assert (report(app), capsys.readouterr().out) == (0, "Nothing was written.\n")
    assert not shop.has(".meditate")


def test_keys_typed_ahead_reach_the_dialog_that_they_were_meant_for(drive, shop):
    @drive()
    async def app(pilot, screen):
        for key in ["p", "e", *" add drx", "backspace", *"ums.", "enter", "n", "s"]:
            send(pilot.app, key)
        await settle(pilot)
        assert screen.outline.counts["skipped"] == 1
        await press(pilot, *WRITE)

    assert f"{EXPIRED} add drums." in " ".join(shop.read(AUTH).split())
    assert shop.read(CART).count(CAPPED) == 2


def test_a_cancelled_or_emptied_edit_decides_nothing(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "e", "ctrl+u", "enter")
        assert "The text is empty" in screen_text(pilot.app)
        await press(pilot, '"Other."', "ctrl+q")
        assert "before you quit" in screen_text(pilot.app)
        await press(pilot, "escape")
        assert "Other." not in screen_text(pilot.app)
        assert screen.review.done == []


def test_typed_text_outlives_an_agents_change_to_its_entry(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "p", "e", '" Mine."')
        shop.write(AUTH, shop.read(AUTH).replace("past its expiry", "revoked"))
        await until(pilot, lambda: screen.outline.cursor.state == "stale" and screen.finished)
        await press(pilot, "enter")
        assert choices(screen) == []
        assert "Mine." in screen_text(pilot.app).partition("You had written:")[2]


def test_swap_and_a_member_taken_out(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "n", "x", "space", "1", "enter", "a", *WRITE)

    assert [text in shop.read(CART) for text in ROUNDED] == [True, True, False]


def test_only_y_confirms_a_user_entry(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "G", "2", "enter", "a", "2", "escape")
        assert choices(screen) == []
        await press(pilot, "2", "y", *WRITE)

    assert f"{SAID}\n  _(refuted" in shop.read(CART)


def test_bulk_takes_the_safe_ones_or_those_under_a_node_and_is_one_undo(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "A", "enter")
        assert [decision.title for decision in screen.review.decisions] == [CAPPED]
        await press(pilot, "g", "A", "enter")
        assert len(choices(screen)) == 3
        await press(pilot, "u")
        assert len(choices(screen)) == 1
        await press(pilot, "U")
        assert len(choices(screen)) == 3


def test_an_escalation_stands_first_later_and_is_settled_there(drive, shop):
    @drive()
    async def first(pilot, screen):
        await press(pilot, "G", "E", *WRITE, "g", "n")
        assert screen.outline.finding.title == SAID

    @drive(escalated=True)
    async def second(pilot, screen):
        assert screen.outline.root.open == 1
        await press(pilot, "1", *WRITE)

    assert "unresolved" not in shop.read(CART)


def test_a_rejected_finding_stays_away_until_it_is_brought_back(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "r", *WRITE)
        assert screen.outline.root.open == 4
        await press(pilot, "D", "enter", "y", "escape")
        assert screen.outline.root.open == 5


def test_any_entry_can_be_corrected_deleted_or_moved(drive, project):
    project.write("MEMORY.md", "# Notes\n\n## Now\n- One\n- Two\n- Three\n\n## Done\n- Four\n")

    @drive()
    async def app(pilot, screen):
        await press(pilot, "v", "e", '" more"', "enter", "j", "d", "t", '"done"', "enter", *WRITE)

    assert (
        project.read("MEMORY.md") == "# Notes\n\n## Now\n- One more\n\n## Done\n- Four\n- Three\n"
    )


def test_an_agents_change_refreshes_its_findings_and_other_decisions_stay(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "a", "g", "n")
        looked_at = screen.outline.cursor
        shop.write(AUTH, shop.read(AUTH).replace(bullet(RAISES), bullet("It is new.") * 2))
        await until(pilot, lambda: looked_at.state == "stale" and screen.finished)
        await press(pilot, "1")
        assert (screen.outline.cursor, choices(screen)) == (looked_at, ["accept"])
        assert "It is new." in screen_text(pilot.app)


def test_what_an_agent_writes_after_the_preview_survives(drive, shop):
    @drive()
    async def app(pilot, screen):
        await press(pilot, "a", "p", "a", "w")
        shop.write(
            CART, shop.read(CART).replace("## `total`\n\n", f"## `total`\n\n{bullet('New')}")
        )
        shop.write(AUTH, shop.read(AUTH).replace("past its expiry", "revoked"))
        await press(pilot, "enter")
        assert "Not written: near-duplicate" in screen_text(pilot.app)

    assert (shop.read(CART).count(CAPPED), "- New\n" in shop.read(CART)) == (1, True)
    assert "revoked" in shop.read(AUTH)


@pytest.mark.parametrize(
    ("keys", "kept"), [([], 2), (["q", "q"], 2), (["?", "ctrl+q", "ctrl+q"], 2), (["q", "d"], 0)]
)
def test_unwritten_decisions_are_offered_again(drive, shop, keys, kept):
    @drive()
    async def first(pilot, screen):
        await press(pilot, "a", "r", *keys)
        assert (pilot.app.return_code == 0) == bool(keys)

    @drive()
    async def second(pilot, screen):
        assert ("from last time" in screen_text(pilot.app)) == bool(kept)
        await press(pilot, "enter")
        assert (len(choices(screen)), screen.outline.root.open) == (kept, 5 - kept)


def test_the_mouse_selects_folds_and_presses_keys(drive, shop):
    async def click(pilot, text):
        rows = screen_text(pilot.app).split("\n")
        y = max(number for number, row in enumerate(rows) if text in row)
        await pilot.click(offset=(rows[y].index(text), y))
        await settle(pilot)

    @drive()
    async def app(pilot, screen):
        await click(pilot, "conflict Raises")
        await click(pilot, "B is right")
        assert choices(screen) == ["b"]
        await click(pilot, "▾ src/cart.py")
        assert "▸ src/cart.py" in screen_text(pilot.app)
        await click(pilot, "write 1")
        await click(pilot, "enter write")

    assert "refuted" in shop.read(AUTH)


def test_the_palette_runs_a_command(drive, shop):
    @drive()
    async def app(pilot, screen):
        send(pilot.app, "ctrl+p")
        await until(pilot, lambda: pilot.app.focused)
        for letter in "reject for good":
            send(pilot.app, letter)
        await until(
            pilot, lambda: "Accept the" not in (t := screen_text(pilot.app)) and "Reject" in t
        )
        await press(pilot, "enter")
        await until(pilot, lambda: choices(screen) == ["reject"])


def test_remapped_keys_work_and_are_shown(drive, shop):
    @drive(keys={"accept": "y,ctrl+a", "skip": "r", "reject": ";"})
    async def app(pilot, screen):
        assert "y merge  ; not a duplicate  r skip" in screen_text(pilot.app)
        await press(pilot, "a", "s", "ctrl+a", "r", ";")
        assert (choices(screen), screen.outline.counts["skipped"]) == (["accept", "reject"], 1)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"keys": {"acept": "y"}}, "unknown id “acept”"),
        ({"keys": {"accept": "hyper+banana"}}, "“hyper\\+banana”"),
        ({"keys": {"accept": ""}}, "gives accept “”"),
        ({"keys": {"accept": "y", "skip": "y"}}, "both accept and skip"),
        ({"theme": "plaid"}, "no theme “plaid”"),
    ],
)
def test_bad_settings_are_named(reviewer, shop, settings, named):
    with pytest.raises(MeditateError, match=named):
        reviewer(**settings)


def test_every_key_has_an_action_and_its_id_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs" / "reviewing.md").read_text("utf-8")
    assert ACTIONS.keys() == KEYS.keys()
    assert [id for id in KEYS if f"`{id}`" not in manual] == []
