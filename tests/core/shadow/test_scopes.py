"""Cross entries, preferences and one claim under several symbols."""

import pytest

from tests.helpers import VERIFIED, bullet, scripted_judge, shadow

CLAIM = "Prices are cached for 300 seconds."
CROSS = ".shadow/_cross/prices.md"


def cross(text, refs, metadata=VERIFIED, title="Prices"):
    listed = "".join(f"- `{ref}`\n" for ref in refs)
    return f"# {title}\n\n**Category**: behavior\n**Refs**:\n{listed}\n**Discovery**: {text}\n\n{metadata}\n"


def link(refs, up="", slug="prices"):
    return f"- [{slug}]({up}_cross/{slug}.md)\n  (involves {', '.join(f'`{r}`' for r in refs)})\n"


def linked(project, text, entries, metadata=VERIFIED):
    """A cross entry over the symbol f of each file, with all its back-links."""
    refs = [f"{source}::f" for source in entries]
    for source, own in entries.items():
        project.write(
            f".shadow/{source}.md",
            shadow(source, {"f": own}, link(refs, "../" * source.count("/"))),
        )
    return project.write(CROSS, cross(text, refs, metadata))


def test_a_member_that_the_cross_entry_states_goes_and_one_that_says_more_stays(project):
    more = "Prices are cached for 300 seconds, and a miss raises KeyError."
    mine = bullet(
        CLAIM,
        "_(verified, source: interaction, labels: [bug])_",
        "Dream report: `_dreams/d/`",
        "Also involves: `d.py::g`",
    )
    project.write(".shadow/_dreams/d/report.md", "x")
    linked(project, f"{CLAIM} Nothing clears them.", {"a.py": [mine], "b.py": [more], "c.py": []})
    session = project.scan()
    members = session.card(session.only("cross-scope")).members
    assert [(member.text, member.included) for member in members] == [(CLAIM, True), (more, False)]
    session.decide("cross-scope").write()
    refs = ["a.py::f", "b.py::f", "c.py::f", "d.py::g"]
    text = f"{CLAIM} Nothing clears them. Dream report: `_dreams/d/`"
    assert project.read(CROSS) == cross(
        text, refs, "_(verified, source: interaction, labels: [bug])_"
    )
    assert project.read(".shadow/a.py.md") == shadow("a.py", {"f": []}, link(refs))
    assert project.read(".shadow/b.py.md") == shadow("b.py", {"f": [more]}, link(refs))
    assert project.read(".shadow/d.py.md").endswith(f"## Cross-References\n\n{link(refs)}")
    assert not {"cross-scope", "cross-link", "format"} & set(project.scan().kinds)


def test_a_two_file_cross_entry_goes_into_its_best_member(project):
    entries = {"a.py": ["Is pure."], "src/b.py": ["Keeps prices cached for a while."]}
    linked(
        project,
        f"{CLAIM} Nothing clears them.",
        entries,
        "_(verified, source: exploration, labels: [bug])_",
    )
    project.scan().decide("cross-scope").write()
    home = bullet(
        f"Keeps prices cached for a while. {CLAIM} Nothing clears them.",
        "_(verified, source: exploration, labels: [bug])_",
        "Also involves: `a.py::f`",
    )
    assert project.files() == {
        ".shadow/a.py.md": shadow("a.py", {"f": ["Is pure."]}).encode(),
        ".shadow/src/b.py.md": shadow("src/b.py", {"f": [home]}).encode(),
    }


def test_a_two_file_cross_entry_without_members_goes_under_its_first_ref(project):
    linked(project, CLAIM, {"a.py": [], "b.py": []}).scan().decide("cross-scope").write()
    moved = bullet(CLAIM, VERIFIED, "Also involves: `b.py::f`")
    assert project.read(".shadow/a.py.md") == shadow("a.py", {"f": [moved]})
    assert project.scan().findings == [] and not project.has(CROSS)


def test_one_claim_in_three_files_becomes_a_cross_entry(project):
    for source in ("a.py", "b.py", "x/y/c.py"):
        project.write(f".shadow/{source}.md", shadow(source, {"f": [CLAIM]}))
    session = project.scan()
    assert not session.only("cross-scope").safe
    session.decide("cross-scope").write()
    refs, slug = ["a.py::f", "b.py::f", "x/y/c.py::f"], "prices-cached-300-seconds"
    assert project.read(f".shadow/_cross/{slug}.md") == cross(
        CLAIM, refs, title="Prices cached 300 seconds"
    )
    assert project.read(".shadow/x/y/c.py.md") == shadow(
        "x/y/c.py", {"f": []}, link(refs, "../../", slug)
    )
    assert project.scan().findings == []


def test_taking_a_member_out_can_leave_too_few_files_for_a_cross_entry(project):
    for source in ("a.py", "b.py", "c.py"):
        project.write(f".shadow/{source}.md", shadow(source, {"f": [CLAIM]}))
    project.scan().decide("cross-scope", toggled=frozenset([2])).write()
    assert "Also involves: `b.py::f`" in project.read(".shadow/a.py.md")
    assert CLAIM in project.read(".shadow/c.py.md") and not project.has(".shadow/_cross")
    assert project.scan().findings == []


def test_one_claim_under_two_symbols_names_the_other(project):
    project.write(".shadow/a.py.md", shadow("a.py", {"f": [CLAIM], "class G": [CLAIM]}))
    project.scan().decide("cross-scope").write()
    kept = bullet(CLAIM, VERIFIED, "Also involves: `a.py::G`")
    assert project.read(".shadow/a.py.md") == shadow("a.py", {"f": [kept], "class G": []})


def test_two_cross_entries_merge_and_the_links_follow(project):
    linked(project, f"{CLAIM} Nothing clears them.", {"a.py": [], "b.py": [], "c.py": []})
    other = ["b.py::f", "c.py::f", "d.py::f"]
    project.write(".shadow/_cross/other.md", cross(CLAIM, other))
    project.write(".shadow/d.py.md", shadow("d.py", {"f": []}, link(other, slug="other")))
    assert not project.scan().accept_all().write().refused
    assert project.read(".shadow/d.py.md") == shadow("d.py", {"f": []}, link(["a.py::f", *other]))
    assert project.scan().findings == [] and not project.has(".shadow/_cross/other.md")


@pytest.mark.parametrize(
    ("copy", "preference", "kinds"),
    [
        ("Never log tokens.", "Never log tokens.", ["preference"]),
        ("Never log tokens from login.", "Never log tokens from login.", []),
        ("Never log tokens, even in tests.", "Never log tokens.", []),
    ],
)
def test_only_a_verbatim_copy_of_a_preference_that_is_not_about_the_symbol_is_raised(
    project, copy, preference, kinds
):
    prefs = "# Preferences\n\n" + bullet(preference, "_(source: user)_")
    project.write(".shadow/_prefs.md", prefs).write(
        ".shadow/a.py.md", shadow("a.py", {"login": [copy]})
    )
    session = project.scan(scripted_judge(("Never", "same", "Never")))
    assert session.kinds == kinds
    assert not session.accept_all().write().refused
    assert project.read(".shadow/_prefs.md") == prefs
    assert (copy in project.read(".shadow/a.py.md")) == (not kinds)


def test_a_cross_entry_that_repeats_a_preference_goes(project):
    linked(project, CLAIM, {"a.py": [], "b.py": [], "c.py": []})
    project.write(".shadow/_prefs.md", bullet(CLAIM, "_(source: interaction)_"))
    project.scan().decide("preference").write()
    assert not project.has(CROSS) and project.scan().findings == []
    assert "`c.py::f`" in project.read(".shadow/_prefs.md")


@pytest.mark.parametrize(
    "broken",
    [
        "_No cross-cutting discoveries yet._\n",
        "{wrong_depth}",
        "{right}- [gone](../_cross/gone.md)\n",
    ],
    ids=["missing", "wrong depth", "dangling"],
)
def test_apply_mends_back_links(project, cli, broken):
    refs = ["a.py::f", "b.py::f", "src/c.py::f"]
    right = linked(project, CLAIM, {"a.py": [], "b.py": [], "src/c.py": []}).files()
    links = broken.format(wrong_depth=link(refs), right=link(refs, "../"))
    project.write(".shadow/src/c.py.md", shadow("src/c.py", {"f": []}, links))
    assert project.scan().kinds == ["cross-link"]
    cli("apply", project)
    assert project.files() == right


def test_a_ref_out_of_the_store_is_flagged_and_never_followed(project):
    before = project.write(
        CROSS, cross(CLAIM, ["../../x.py::f", "/etc/y::f", "_meta/z::f", "n" * 250 + "::f"])
    ).files()
    session = project.scan()
    assert session.kinds == ["cross-link"] * 4
    session.accept_all().write()
    assert project.files() == before


def test_odd_slugs_and_two_links_in_a_bullet_are_read(project, cli):
    for slug in ("x copy (1)", "y", "z"):
        project.write(f".shadow/_cross/{slug}.md", cross(f"About {slug}.", ["a.py::f"]))
    project.write(
        ".shadow/a.py.md", shadow("a.py", {}, "- [y](_cross/y.md) and [z](_cross/z.md)\n")
    )
    assert project.scan().kinds.count("cross-link") == 1
    cli("apply", project)
    assert project.read(".shadow/a.py.md").count("(_cross/x%20copy%20%281%29.md)") == 1
    assert "cross-link" not in project.scan().kinds


def test_prose_around_a_dead_link_stays(project):
    project.write(".shadow/a.py.md", shadow("a.py", {}, "- Never twice, see [x](_cross/gone.md)\n"))
    session = project.scan()
    assert not session.only("cross-link").safe
    session.decide("cross-link").write()
    assert project.read(".shadow/a.py.md") == shadow("a.py", {}, "- Never twice, see x\n")
