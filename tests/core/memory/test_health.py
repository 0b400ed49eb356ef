import pytest

from meditate.core import api
from meditate.core.operations import Target
from meditate.core.plan import Plan

INDEX = "memory/MEMORY.md"


def section(title, count):
    letters = "abcdefghijklmnopqrstuvwxyz"
    names = (f"{title.lower()}{letters[n // 26]}{letters[n % 26]}x" for n in range(count))
    return f"## {title}\n" + "".join(f"- {name}\n" for name in names) + "\n"


LONG = "# Memory\n\n" + section("Cars", 50) + section("Boats", 40) + section("Trains", 58)
LONG += section("Bikes", 52) + section("Planes", 48)


@pytest.mark.parametrize(
    ("row", "result"),
    [
        ("- [Gone](topics/gone.md) — old notes\n", ""),
        ("- [Papers](Papers.md#new) — to read\n", "- [Papers](topics/papers.md#new) — to read\n"),
        ("- No tests exist, see [health](gone.md)\n", "- No tests exist, see health\n"),
    ],
)
def test_a_dead_pointer_is_relinked_unlinked_or_deleted_but_never_unasked(project, row, result):
    rest = "- Read `memory/topics/papers.md`, then https://example.com/a.md or `out/b.md`\n"
    session = project.write(INDEX, row + rest).write("memory/topics/papers.md", "- x\n").scan()
    assert not session.only("dead-pointer").safe
    session.decide("dead-pointer").write()
    assert project.read(INDEX) == result + rest


def test_an_unindexed_topic_file_gets_a_pointer(project, cli):
    index = "## Topics\n* [A](topics/a.md)\n\n## Notes\n* See also [[c]]\n"
    project.write(INDEX, index).write("memory/topics/a.md", "- a\n")
    project.write("memory/topics/c.md", "- c\n")
    project.write("memory/topics/b c.md", "---\ndescription: on bees\n---\n# Bees\n- b\n")
    (line,) = cli("scan", project, "--format", "jsonl").lines
    assert (line["kind"], line["safe"]) == ("unindexed", False)
    cli("apply", project, lines=[line])
    assert project.read(INDEX) == index.replace("\n\n", "\n* [Bees](topics/b%20c.md) — on bees\n\n")
    assert project.scan().kinds == []


def test_a_file_of_260_lines_is_brought_under_its_budget(project):
    assert LONG.count("\n") == 260
    session = project.write(INDEX, LONG).scan()
    finding = session.only("over-budget")
    assert not finding.safe
    assert [entry.line for entry in finding.unloaded][:1] == [201]
    assert "260: " not in session.card(finding).panes[-1].text
    assert "259: planesbvx" in session.card(finding).panes[-1].text
    session.decide(finding)
    plan = Plan(session.scope)
    plan.add(session.decisions)
    assert session.scan.stores["memory"].gauges()[INDEX].startswith("260/200 lines, 2,")
    assert plan.stores["memory"].gauges()[INDEX].startswith("152/200 lines")
    session.write()
    assert "## Trains\nSee [Trains](topics/trains.md).\n\n## Bikes\n" in project.read(INDEX)
    assert project.read("memory/topics/trains.md") == section("Trains", 58)[1:-1].replace(
        "\n", "\n\n", 1
    )
    assert project.scan().kinds == []


def test_a_person_chooses_the_sections_and_an_existing_topic_file(project):
    project.write(INDEX, LONG).write("memory/topics/old.md", "# Old\n\n## Cars\n- A van\n")
    session = project.scan()
    card = session.card(session.only("over-budget"), variant=1)
    assert "still over" in card.notes[-1].text
    assert card.targets == [Target("memory/topics/old.md")]
    session.decide("over-budget", variant=1, toggled=frozenset([4]), target=card.targets[0])
    project.write(INDEX, LONG + "- Appended meanwhile\n")
    assert not session.write().refused
    old = project.read("memory/topics/old.md")
    assert old.startswith("# Old\n\n## Cars\n- A van\n- carsaax\n")
    assert old.endswith("- planesbvx\n\n- Appended meanwhile\n")


def test_the_cut_counts_bytes_and_the_limits_are_settings(project, cli):
    text = f"## Notes\n- {'é' * 200}\n- The timeout was corrected\n"
    assert project.write(INDEX, text).scan().kinds == []
    project.write(".meditate.toml", "max_bytes = 420")
    (line,) = cli("scan", project, "--format", "jsonl").lines
    assert line["past_the_cut"] == ["- The timeout was corrected"]
    assert "must list" in cli("apply", project, lines=[line | {"sections": ["Nope"]}]).err
    assert cli("apply", project, lines=[line]).code == 0
    assert project.scan().kinds == []


def test_a_loaded_entry_does_not_give_way_to_one_past_the_cut(project):
    project.write(".meditate.toml", "max_lines = 1")
    project.write(INDEX, "- Run the tests\n- Run the tests before each commit\n")
    assert project.scan().kinds == ["over-budget"]


def test_a_write_without_decisions_changes_nothing(project):
    before = project.write(INDEX, LONG).files()
    api.write(project.scan().scope, [])
    assert project.files() == before
