import pytest

from meditate.core.text import UNRESOLVED_NOTE
from tests.helpers import bullet, scripted_judge, shadow

PATH = ".shadow/a.py.md"
THREE, FIVE = "Retries 3 times.", "Retries 5 times."


def entry(text, status="uncertain", source="exploration"):
    return bullet(text, f"_({status}, source: {source})_")


def noted(text):
    return entry(f"{text} {UNRESOLVED_NOTE}")


def file(*entries):
    return shadow("a.py", {"f": list(entries)})


@pytest.mark.parametrize(
    ("choice", "statuses"),
    [
        ("a", ("verified", "refuted")),
        ("b", ("refuted", "verified")),
        ("neither", ("refuted", "refuted")),
    ],
)
def test_deciding_sets_statuses_deletes_nothing_and_settles_it(project, choice, statuses):
    project.write(PATH, file(entry(THREE), entry(FIVE))).scan().decide("conflict", choice).write()
    assert project.read(PATH) == file(entry(THREE, statuses[0]), entry(FIVE, statuses[1]))
    assert project.scan().findings == []


def test_a_corrected_claim_is_verified_and_not_raised_again(project):
    project.write(PATH, file(entry(THREE), entry(FIVE)))
    judge = scripted_judge(("3 times", "conflict", "uploads"))
    project.scan().decide("conflict", texts={"b": "For uploads it makes 5 attempts."}).write()
    assert project.read(PATH) == file(
        entry(THREE), entry("For uploads it makes 5 attempts.", "verified")
    )
    assert project.scan(judge).findings == []


def test_refuting_a_user_entry_needs_confirmation(project):
    project.write(PATH, file(entry(THREE, source="user"), entry(FIVE)))
    assert "would refute" in project.scan().decide("conflict", "b").write().refused[0][1]
    assert not project.scan().decide("conflict", "a").write().refused


def test_an_escalation_is_noted_once_returns_under_any_judge_and_goes_when_settled(project):
    a, b = "Raises on bad input.", "Gives back False for garbage."
    before = project.write(PATH, file(entry(a), entry(b))).files()
    judge = scripted_judge((a, "conflict", b))
    summary = project.scan(judge).decide("conflict", "escalate").write().summary
    assert project.read(PATH) == file(noted(a), noted(b))
    assert f'a.py::f\n    - "{a}" vs "{b}"' in str(summary)
    assert project.scan().only("conflict").escalated
    assert project.scan(judge).only("conflict").escalated
    assert not project.scan().decide("conflict", "escalate").write().changes
    project.scan().decide("conflict", "a").write()
    assert project.read(PATH) == file(entry(a, "verified"), entry(b, "refuted"))
    assert project.files().keys() == before.keys()


def test_escalations_under_one_symbol_keep_their_own_partners(project):
    texts = ["Uses a red lock.", "Uses a red queue.", "Runs unguarded.", "Works on a stack."]
    project.write(PATH, file(*map(entry, texts)))
    session = project.scan(
        scripted_judge(("lock", "conflict", "unguarded"), ("queue", "conflict", "stack"))
    )
    for finding in session.findings:
        session.decide(finding, "escalate")
    session.write()
    pairs = {tuple(e.text for e in finding.entries) for finding in project.scan().findings}
    assert pairs == {(texts[0], texts[2]), (texts[1], texts[3])}


def test_the_note_stays_while_another_escalation_is_open(project):
    project.write(
        PATH, file(entry("Uses a lock."), entry("Runs unguarded."), entry("Is lock-free."))
    )
    session = project.scan(
        scripted_judge(("Uses", "conflict", "Runs"), ("Uses", "conflict", "free"))
    )
    for finding in session.findings:
        session.decide(finding, "escalate")
    session.write()
    session = project.scan()
    first = next(f for f in session.findings if "Runs" in f.entries[1].text)
    session.decide(first, "a").write()
    assert project.read(PATH).count(UNRESOLVED_NOTE) == 2
    assert project.scan().only("conflict").entries[1].text == "Is lock-free."


def test_notes_that_an_agent_wrote_are_paired(project):
    project.write(PATH, file(noted("Raises."), entry("Is pure."), noted("Returns False.")))
    assert [e.text for e in project.scan().only("conflict").entries] == [
        "Raises.",
        "Returns False.",
    ]


@pytest.mark.parametrize("way", ["reject", "delete"])
def test_rejecting_or_deleting_takes_the_note_off(project, way):
    session = project.write(PATH, file(noted(THREE), noted(FIVE))).scan()
    session.decide("conflict" if way == "reject" else session.entry(FIVE), way).write()
    assert UNRESOLVED_NOTE not in project.read(PATH)
    assert project.scan().findings == []


def test_a_lone_note_can_be_removed(project):
    project.write(PATH, file(noted(THREE))).scan().decide("conflict").write()
    assert project.read(PATH) == file(entry(THREE))


def test_different_symbols_may_behave_differently(project):
    assert project.write(PATH, shadow("a.py", {"f": [THREE], "g": [FIVE]})).scan().findings == []
