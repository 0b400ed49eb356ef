from meditate.tui.demo import copy_demo


def test_the_demo_shows_every_kind_and_accepting_them_leaves_only_the_conflict(project):
    copy_demo(project.root)
    session = project.scan(store="memory")
    assert set(session.kinds) == {
        *("duplicate-heading", "section-drift", "duplicate-pointer"),
        *("duplicate", "near-duplicate", "conflict"),
        *("dead-pointer", "unindexed", "over-budget"),
    }
    assert not session.accept_all().write().refused
    assert project.scan(store="memory").kinds == ["conflict"]
