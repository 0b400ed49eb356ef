"""A write, an undo and a recovery, each stopped at every one of its file operations.

MEDITATE_EVERY_CRASH=1 pairs every crash of a write with every crash of its recovery; by default
a sample of the pairs is tried.
"""

import errno
import os
from functools import partial

import pytest

from meditate.core.errors import MeditateError
from meditate.core.write.history import history, undo
from meditate.core.write.recovery import recover, recovery_pending
from tests.core.write.faults import (
    CART,
    CHANGES,
    append,
    at_operation,
    crash_half_way,
    killed_at,
    snapshot,
    write,
)

EVERY = bool(os.environ.get("MEDITATE_EVERY_CRASH"))
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
jobs = pytest.mark.parametrize("job", [write, undo], ids=["write", "undo"])
file_systems = pytest.mark.parametrize("links", [True, False], ids=["links", "no-links"])


def ready(project, job):
    if job is undo:
        with at_operation(-1, None):
            write(project)
    return partial(job, project)


def whole(project, states):
    """Which state the store is in. The history must agree, and undo must still work."""
    assert not recovery_pending(project)
    assert snapshot(project.root) in states
    written = snapshot(project.root) == states[1]
    assert [record.undone for record in history(project)] in (
        [[False]] if written else [[], [True]]
    )
    if written:
        undo(project)
        assert snapshot(project.root) == states[0]
    return written


@forks
@jobs
@file_systems
def test_a_kill_leaves_the_store_whole(stores, states, job, links, record_property):
    outcomes = []
    for number, project in stores():
        if not killed_at(number, ready(project, job), links):
            break
        assert snapshot(project.root) in states or recovery_pending(project)
        recover(project)
        outcomes.append(whole(project, states))
    assert set(outcomes) == {True, False}
    assert outcomes == sorted(outcomes, reverse=job is undo), "there is one commit point"
    record_property("points", len(outcomes))


@forks
@jobs
@file_systems
def test_a_killed_recovery_loses_nothing_an_agent_appended(
    stores, states, job, links, record_property
):
    line, points = b"- from an agent\n", 0
    for first, project in stores():
        if not (EVERY or first % 8 == 4 * links + 2 * (job is undo)):
            continue
        if not killed_at(first, ready(project, job), links):
            break
        if not (project.root / CART).exists():
            continue
        for second, project in stores():
            if not (EVERY or second % 7 == first % 7):
                continue
            killed_at(first, ready(project, job), links)
            append(project.root / CART, line)
            killed = killed_at(second, partial(recover, project), links)
            recover(project)
            now = (project.root / CART).read_bytes()
            assert now in (CHANGES[0].before + line, CHANGES[0].after + line), (first, second)
            os.truncate(project.root / CART, len(now) - len(line))
            whole(project, states)
            if not killed:
                break
            points += 1
    assert points > 10
    record_property("points", points)


@forks
@file_systems
def test_a_killed_recovery_keeps_an_edit_in_the_middle(stores, states, links, record_property):
    for number, project in stores():
        crash_half_way(project)
        cart = project.root / CART
        cart.write_bytes(cart.read_bytes().replace(b"first", b"FIRST"))
        killed = killed_at(number, partial(recover, project), links)
        recover(project)
        assert cart.read_bytes() == CHANGES[0].before.replace(b"first", b"FIRST")
        cart.write_bytes(CHANGES[0].before)
        assert not whole(project, states)
        if not killed:
            break
    assert number > 20
    record_property("points", number)


@forks
@jobs
@file_systems
def test_edits_to_every_file_after_a_kill_are_kept(stores, job, links, record_property):
    for number, project in stores():
        if not (EVERY or number % 4 == 2 * links + (job is undo)):
            continue
        if not killed_at(number, ready(project, job), links):
            break
        for path, _, _ in CHANGES:  # as editors save: a new file, renamed into place
            file = project.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.with_suffix(".tmp").write_bytes(f"{path}\n".encode() + (project.read(path) or b""))
            file.with_suffix(".tmp").replace(file)
        said = recover(project) or ""
        saved = {
            file.name: file.read_bytes() for file in project.root.glob(".meditate/recovered/*")
        }
        assert all(name in said for name in saved)
        sides = {1, 2}
        for change in CHANGES:
            now, line = project.read(change.path) or b"", f"{change.path}\n".encode()
            assert line in now + b"".join(saved.values()), (number, change.path)
            sides &= {side for side in sides if now.replace(line, b"") == (change[side] or b"")}
        assert sides, number
    assert number > 40
    record_property("points", number)


def full_disk(name, arguments):
    if name in ("write", "mkdir", "link") or (name == "open" and not os.path.lexists(arguments[0])):
        if name == "mkdir" and os.path.lexists(arguments[0]):
            return
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def refused(name, arguments):
    raise OSError(errno.EROFS, os.strerror(errno.EROFS))


def interrupted(name, arguments):
    raise KeyboardInterrupt


@jobs
@pytest.mark.parametrize(
    ("fault", "onwards"),
    [(full_disk, True), (refused, False), (refused, True), (interrupted, False)],
    ids=["full-disk", "refused-once", "read-only-from-then", "ctrl-c"],
)
def test_a_failing_operation_leaves_the_store_whole(
    stores, states, job, fault, onwards, record_property
):
    failures = 0
    for number, project in stores():
        run, error = ready(project, job), None
        start = snapshot(project.root)
        with at_operation(number, fault, onwards=onwards) as reached:
            try:
                run()
            except (MeditateError, KeyboardInterrupt) as raised:
                error = raised
        if not reached:
            break
        failures += error is not None
        if error and fault is full_disk:
            assert str(error).endswith("cannot be written: the disk is full.")
        if error and (fault is full_disk or (fault is refused and not onwards)):
            assert snapshot(project.root) == start, "taken back at once"
        recover(project)
        if fault is not interrupted:
            assert (snapshot(project.root) == start) == (error is not None)
        whole(project, states)
    assert failures > 20
    record_property("points", number)


@forks
@pytest.mark.parametrize("fault", [full_disk, refused])
def test_a_failing_recovery_can_be_repeated(stores, states, fault, record_property):
    failures = 0
    for number, project in stores():
        crash_half_way(project)
        append(project.root / CART, b"- from an agent\n")
        with at_operation(number, fault, onwards=True) as reached:
            try:
                recover(project)
            except MeditateError:
                failures += 1
        recover(project)
        assert (project.root / CART).read_bytes() == CHANGES[0].before + b"- from an agent\n"
        (project.root / CART).write_bytes(CHANGES[0].before)
        assert not whole(project, states)
        if not reached:
            break
    assert failures
    record_property("points", number)


def test_everything_is_flushed_before_the_step_that_relies_on_it(store):
    """What a power cut would show, which a kill does not."""
    steps = []

    def note(name, arguments):
        if name == "fsync":
            steps.append(("flush", os.fstat(arguments[0]).st_ino))
        elif name in ("replace", "link"):
            steps.append((arguments[1].name, os.lstat(arguments[0]).st_ino))

    with at_operation(0, note, onwards=True):
        write(store)
    names = [name for name, _ in steps]
    swapping, committed = names.index("pending.swapping"), names.index("pending.committed")
    assert ("flush", steps[swapping][1]) in steps[: names.index("pending.staging")]
    last_swap = names.index("today.md")
    for path, _, after in CHANGES:
        file = store.root / path
        assert after is None or ("flush", file.stat().st_ino) in steps[:swapping]
        assert os.name == "nt" or ("flush", file.parent.stat().st_ino) in steps[last_swap:committed]
