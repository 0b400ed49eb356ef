"""Writing decisions: what happens meanwhile, and the checks on the result."""

import pytest

from meditate.core import api, dismissals
from meditate.core.operations import from_json, to_json
from meditate.core.project import Project
from meditate.core.shadow import editing
from meditate.core.write import transaction
from tests.helpers import bullet, scripted_judge, shadow

PATH = ".shadow/a.py.md"


def file(*entries):
    return shadow("a.py", {"f": list(entries)})


def test_an_entry_appended_during_the_review_survives(project):
    session = project.write(PATH, file("Same.", "Same.")).scan().decide("duplicate")
    project.write(PATH, file("First now.", "Same.", "Same.", "Appended."))
    session.write()
    assert project.read(PATH) == file("First now.", "Same.", "Appended.")


def test_a_write_between_planning_and_committing_is_planned_around(project, monkeypatch):
    session = project.write(PATH, file("Same.", "Same.")).scan().decide("duplicate")
    commit = transaction.commit

    def interrupted(*arguments):
        monkeypatch.setattr(transaction, "commit", commit)
        project.write(PATH, file("Inserted.", "Same.", "Same."))
        return commit(*arguments)

    monkeypatch.setattr(transaction, "commit", interrupted)
    session.write()
    assert project.read(PATH) == file("Inserted.", "Same.")


def test_a_decision_whose_entries_changed_is_stale_and_the_others_are_written(project):
    session = project.write(PATH, file("Same.", "Same.", "Twin.", "Twin.")).scan().accept_all()
    project.write(PATH, file("Same.", "Not the same now.", "Twin.", "Twin."))
    ((_, reason),) = session.write().refused
    assert "stale" in reason
    assert project.read(PATH) == file("Same.", "Not the same now.", "Twin.")


def test_an_entry_that_became_the_users_meanwhile_is_protected(project):
    session = project.write(PATH, file("Blocks.")).scan()
    session.decide(session.entry("Blocks"), "delete")
    before = project.write(PATH, file(bullet("Blocks.", "_(verified, source: user)_"))).files()
    assert session.write().refused and project.files() == before


def test_writing_no_decisions_changes_nothing(project):
    before = project.write(PATH, file("Same.", "Same.")).files()
    assert project.scan().write().record is None
    assert project.files() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (
            lambda data: data.replace(bullet("Bystander.").encode(), b""),
            "lose or garble “Bystander”",
        ),
        (lambda data: data.replace(b"- Same", b"- Same.\n- Same"), "fail to remove “Same”"),
        (lambda data: data + b"\xff", "not UTF-8"),
    ],
)
def test_a_store_that_edits_wrongly_is_caught_before_the_disk(project, monkeypatch, damage, cause):
    before = project.write(PATH, file("Same.", "Same.", "Bystander.")).files()
    edit = editing.edit_entries

    def faulty(store, work, edits):
        edit(store, work, edits)
        work.write(PATH, damage(work.read(PATH)))

    monkeypatch.setattr(editing, "edit_entries", faulty)
    ((_, reason),) = project.scan().accept_all().write().refused
    assert cause in reason and project.files() == before


def test_later_findings_are_shown_with_earlier_decisions_in_effect(project):
    project.write(
        PATH,
        file("Holds the lock while it writes the log.", "Locks to write.", "Never takes a lock."),
    )
    session = project.scan(
        scripted_judge(("Holds", "same", "Locks"), ("Locks", "conflict", "Never"))
    )
    session.decide("duplicate", texts={"merged": "Writes under the lock."})
    session.decide("conflict", texts={"a": "Writes under the lock, on Linux."})
    assert not session.write().refused
    assert project.read(PATH) == file("Writes under the lock, on Linux.", "Never takes a lock.")


def test_a_rejected_finding_stays_gone_until_a_text_changes(project):
    project.write(PATH, file("Retries 3 times.", "Retries 5 times.")).scan().decide(
        "conflict", "reject"
    ).write()
    project.write(PATH, file("New first line.", "Retries 5 times.", "Retries 3 times."))
    assert project.scan().findings == []
    assert project.write(PATH, file("Retries 3 times.", "Retries 6 times.")).scan().kinds == [
        "conflict"
    ]


def test_a_rejected_pair_does_not_return_in_a_larger_group_and_can_be_restored(project):
    script = [("Alpha", "same", "Beta"), ("Alpha", "same", "Gamma")]
    project.write(PATH, file("Alpha is long.", "Beta."))
    project.scan(scripted_judge(*script)).decide("duplicate", "reject").write()
    project.write(PATH, file("Alpha is long.", "Beta.", "Gamma."))
    assert len(project.scan(scripted_judge(*script)).only("duplicate").entries) == 2
    (dismissal,), _ = dismissals.read_dismissals(Project(project.root))
    api.transact(project.scope(), lambda plan: dismissals.restore(plan.work, [dismissal.id]))
    assert len(project.scan(scripted_judge(*script)).only("duplicate").entries) == 3


def test_dismissals_of_the_first_release_still_open(project):
    project.write(PATH, file("Retries 3 times.", "Retries 5 times."))
    record = '{"id": "e68503c03253ce1b", "kind": "conflict", "path": "", "title": "", "pairs": []}'
    project.write(dismissals.PATH, f"{record}\nnot json\n")
    assert project.scan().findings == []


def test_decisions_survive_json(project):
    session = project.write(PATH, file("Same.", "Same.", "Waits 3 s.", "Waits 5 s.")).scan()
    session.decide("duplicate", texts={"merged": "New."}).decide("conflict", "escalate")
    assert [from_json(to_json(decision)) for decision in session.decisions] == session.decisions


def test_an_id_survives_moved_lines_wrapping_and_metadata(project):
    first = (
        project.write(PATH, file("Retries 3 times.", "Retries 5 times.")).scan().only("conflict")
    )
    wrapped = bullet("Retries 5\n  times", "_(uncertain, source: interaction)_")
    assert (
        project.write(PATH, file("New.", wrapped, "Retries 3 times.")).scan().only("conflict").id
        == first.id
    )
