from meditate.tui.demo import copy_demo


def test_the_demo_shows_the_conflict_and_the_duplicate_that_the_pictures_do(project, cli):
    copy_demo(project.root)
    scan = cli("scan", project.root, "--store", "shadow", "--judge", "local", "--format", "jsonl")
    found = {(line["kind"], line.get("symbol")) for line in scan.lines}
    assert {("conflict", "validate_token"), ("near-duplicate", "authenticate_user")} <= found
