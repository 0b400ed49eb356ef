"""What holds for any decisions, over all three stores. Each seed is one generated case."""

import os
import random
import re
from contextlib import suppress

import pytest

from meditate.core import api
from meditate.core.errors import Refused
from meditate.core.findings.card import Tweaks
from meditate.core.findings.gardening import tending
from meditate.core.operations import Move, Repair
from meditate.core.project import Project
from meditate.core.write.history import undo
from tests.generated import varied_project

SEEDS = range(int(os.environ.get("MEDITATE_TEST_SEEDS", "12")))
LOGS = ("memory/logs/", ".pending-notify-temp/")


def entries_of(session):
    return [entry for store in session.scan.stores.values() for entry in store.entries()]


def any_decisions(session, chance):
    """Taken one by one without regard for each other, as an agent's lines may be."""
    tended = [tending(entry) for entry in chance.sample(entries_of(session), 8)]
    decisions = []
    for finding in [*chance.sample(session.findings, len(session.findings) // 2), *tended]:
        store = session.scan.stores[finding.store]
        targets = store.targets(finding.entries[0]) if finding in tended else ()
        names = [field.name for field in session.card(finding).fields]
        tweaks = Tweaks(
            variant=chance.randrange(3),
            texts={n: f"Reworded as {chance.random()}." for n in names if chance.random() < 0.2},
            target=chance.choice(targets) if targets and chance.random() < 0.4 else None,
        )
        card = finding.present(session.scan.view, tweaks)
        with suppress(Refused):
            choice = chance.choice([*(choice.id for choice in card.choices), "reject"])
            decisions.append(finding.decide(card, choice, confirmed=True))
    return decisions


def without_clock(result):
    clock = re.compile(rb'"last_update_at": "[^"]*"')
    return [(c.path, c.after and clock.sub(b"", c.after)) for c in result.changes]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_order_gives_one_result_the_rest_survives_and_undo_restores(project, seed):
    chance = random.Random(seed)
    before = varied_project(project, chance).files()
    session = project.scan()
    decisions = any_decisions(session, chance)
    shuffled = chance.sample(decisions, len(decisions))
    other_order = api.write(session.scope, shuffled, dry_run=True)
    result = api.write(session.scope, decisions)
    assert len(result.written) > len(decisions) / 2
    assert without_clock(result) == without_clock(other_order)
    assert not [reason for _, reason in result.refused if "The write would" in reason]

    named = {key for decision in result.written for key in decision.entries()}
    ids = {decision.id for decision in result.written}
    named |= {e.key for finding in session.findings if finding.id in ids for e in finding.entries}
    operations = [operation for decision in result.written for operation in decision.operations]
    rebuilt = {op.path for op in operations if isinstance(op, Repair) and op.store != "shadow"}
    rebuilt |= {
        op.target.path for op in operations if isinstance(op, Move) and op.entry.store == "lessons"
    }
    decided = [entry for entry in entries_of(session) if entry.key in named]
    after = {(entry.key.store, entry.markdown) for entry in entries_of(project.scan())}
    for entry in entries_of(session):
        overlaps = any(
            other.key.path == entry.key.path and other.line <= entry.end and entry.line <= other.end
            for other in decided
        )
        # A lesson's rule may extend one that is there, and a partner's note may be taken off.
        may_change = entry.key.path in rebuilt or entry.noted
        assert overlaps or may_change or (entry.key.store, entry.markdown) in after

    undo(Project(project.root))
    assert project.files() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_apply_loses_no_text_and_a_second_one_changes_nothing(project, seed):
    varied_project(project, random.Random(seed))
    claims = {e.key.text for e in entries_of(project.scan()) if e.key.store != "memory"}
    first = api.write_safe(project.scope())
    assert first.written and not first.refused
    session = project.scan()
    assert claims <= {entry.key.text for entry in entries_of(session)}
    assert not [finding for finding in session.findings if finding.safe]
    second = api.write_safe(project.scope())
    assert [change.path for change in second.changes if not change.path.startswith(LOGS)] == []
