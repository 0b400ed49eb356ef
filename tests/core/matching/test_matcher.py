from itertools import combinations

from meditate.core.judge.judge import Judge
from tests.helpers import ScriptedComparer, scripted_judge, shadow

PATH = ".shadow/a.py.md"
WORDS = "amber birch cedar dune ember fjord grove heath inlet jetty knoll larch".split()


def store(project, *texts):
    return project.write(PATH, shadow("a.py", {"f": list(texts)}))


def groups(session):
    return sorted([entry.text for entry in finding.entries] for finding in session.findings)


def test_twelve_wordings_are_one_finding(project):
    texts = [f"Claim {word}." for word in WORDS]
    session = store(project, *texts).scan(scripted_judge(("Claim", "same", "Claim")))
    assert len(session.only("duplicate").entries) == len(texts)
    assert not session.only("duplicate").safe


def test_every_removed_entry_was_judged_against_the_one_kept(project):
    judge = scripted_judge(("amber", "a_contains_b", "birch"), ("birch", "a_contains_b", "cedar"))
    assert groups(store(project, "amber", "birch", "cedar").scan(judge)) == [
        ["amber", "birch"],
        ["birch", "cedar"],
    ]


def test_a_group_never_joins_entries_that_conflict_and_both_findings_are_reported(project):
    judge = scripted_judge(
        ("amber", "same", "birch"), ("amber", "same", "cedar"), ("birch", "conflict", "cedar")
    )
    session = store(project, "amber tree", "birch", "cedar").scan(judge)
    assert session.kinds == ["conflict", "duplicate"]
    session.accept_all().write()
    assert project.read(PATH).count("\n- ") == 2


def test_no_judge_can_merge_a_changed_name_number_or_polarity(project):
    texts = [
        "Reads `a.toml` first.",
        "Reads `b.toml` first.",
        "Waits 3 s.",
        "Waits 5 s.",
        "Is cached.",
        "Is not cached.",
    ]
    judge = scripted_judge(*((word, "same", word) for word in ("Reads", "Waits", "cached")))
    assert store(project, *texts).scan(judge).kinds == ["conflict", "conflict"]


def test_a_rescan_asks_only_about_what_is_new(project):
    store(project, "amber", "birch", "cedar").scan(scripted_judge())
    judge = scripted_judge()
    store(project, "cedar", "birch", "amber", "dune").scan(judge)
    assert len(judge.comparer.asked) == 3 and all("dune" in pair for pair in judge.comparer.asked)


def test_a_damaged_cache_is_made_again(project, own_user_folders):
    (own_user_folders / "cache").mkdir()
    (own_user_folders / "cache/answers-1.sqlite").write_bytes(b"not a database" * 100)
    store(project, "amber", "birch").scan(scripted_judge())
    judge = scripted_judge()
    project.scan(judge)
    assert judge.comparer.asked == []


def test_the_pairs_given_to_a_model_grow_linearly(project):
    texts = [" ".join(words) for words in combinations(WORDS, 4)][:400]
    judge = scripted_judge()
    store(project, *texts).scan(judge)
    assert len(texts) <= len(judge.comparer.asked) <= 7 * len(texts)


def test_unjudged_pairs_are_counted_and_valid_verdicts_kept(project):
    class Flaky(ScriptedComparer):
        def compare(self, questions):
            for index, verdict in super().compare(questions):
                yield index, verdict if verdict.merges else "The reply was empty."

    judge = Judge("flaky", comparer=Flaky([("amber", "same", "birch")]))
    session = store(project, "amber", "birch", "cedar").scan(judge)
    assert session.kinds == ["duplicate"]
    assert session.scan.failure == "flaky left 2 pairs unjudged: The reply was empty."
