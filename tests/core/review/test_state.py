import pytest

from meditate.core import api
from meditate.core.errors import Refused
from meditate.core.findings.card import Tweaks
from meditate.core.review.bulk import accept_all
from meditate.core.review.drafts import Drafts
from meditate.core.review.marks import Effect, State
from meditate.core.review.outline import Outline
from meditate.core.review.query import Query
from meditate.core.review.state import Review, Unconfirmed
from tests.core.review import shop
from tests.helpers import bullet


class Shop:
    """A review of the shop, with its findings' ids by symbol."""

    def __init__(self, project, scanned=True):
        self.project = project
        session = project.scan(shop.shop_judge())
        self.review = Review(session.scan.stores, Drafts(project.root))
        self.outline = Outline(self.review)
        self.findings = session.findings
        self.ids = {finding.heading: finding.id for finding in session.findings}
        for finding in session.findings if scanned else ():
            self.review.add(finding)
        self.outline.sync()

    def state(self, symbol):
        return self.review.state(self.ids[symbol])

    def entry(self, text):
        entries = self.review.ledger.stores["shadow"].entries()
        return self.review.reach(next(entry for entry in entries if entry.text == text))

    def rescan(self, keep=""):
        session = self.project.scan(shop.shop_judge())
        stale = self.review.rebase(session.scan.stores, keep)
        for finding in session.findings:
            self.review.add(finding)
        self.review.sweep(keep)
        self.outline.sync()
        return stale

    def shown(self):
        self.outline.sync()
        return [self.review.findings[leaf.id].heading for leaf in self.outline.root.leaves()]


@pytest.fixture
def it(project):
    return Shop(shop.open_shop(project))


def test_undo_and_redo_walk_through_decisions_skips_and_tweaks(it):
    it.review.decide(it.ids["add"], "accept")
    it.review.skip(it.ids["total"])
    it.review.tweak(it.ids["add"], Tweaks(variant=1), "swap")
    seen = [(it.state("add"), it.state("total"))]
    while it.review.undo():
        seen.append((it.state("add"), it.state("total")))
    assert seen == [
        ("open", "skipped"),
        ("accepted", "skipped"),
        ("accepted", "open"),
        ("open",) * 2,
    ]
    it.review.redo()
    it.review.decide(it.ids["total"], "reject")
    assert (it.state("add"), it.state("total"), it.review.redo()) == ("accepted", "rejected", None)


def test_a_decision_tells_which_findings_it_makes_moot_or_changes(it):
    assert it.review.decide(it.entry(shop.RAISES), "delete") == Effect(moot=1)
    assert it.review.decide(it.entry(shop.ROUNDED[1]), "delete") == Effect(changed=1)
    assert (it.state("validate"), it.state("total")) == (State.MOOT, State.OPEN)
    with pytest.raises(Refused, match="deletes one of the two"):
        it.review.decide(it.ids["validate"], "a")
    it.review.undo()
    it.review.undo()
    assert it.state("validate") is State.OPEN


def test_a_decision_that_clashes_with_an_earlier_one_is_not_taken(it):
    it.review.decide(it.entry(shop.RAISES), "accept", Tweaks(texts={"text": "Raises TypeError."}))
    it.review.decide(it.ids["validate"], "accept", Tweaks(texts={"a": "Raises KeyError."}))
    with pytest.raises(Refused, match="both kept and deleted"):
        it.review.decide(it.entry(shop.RAISES), "delete")
    assert len(it.review.done) == 2


def test_a_user_entry_needs_its_own_confirmation(it):
    with pytest.raises(Unconfirmed):
        it.review.decide(it.ids["discount"], "b")
    assert it.review.decisions == []
    it.review.decide(it.ids["discount"], "b", confirmed=True)
    assert not api.write(it.project.scope(), it.review.decisions).refused


def test_bulk_leaves_open_conflicts_and_user_entries(it):
    findings = [(finding, Tweaks()) for finding in it.findings]
    findings.append((it.review.findings[it.entry(shop.SAID)], Tweaks(texts={"text": "Changed."})))
    bulk = accept_all(findings, it.review.ledger.stores, [])
    assert set(bulk.marks) == {it.ids[symbol] for symbol in ("add", "total", "authenticate")}
    assert (bulk.left, bulk.unsafe) == (3, 2)


def test_a_changed_file_makes_only_its_own_decisions_stale_and_changing_back_revives_them(it):
    it.review.decide(it.ids["validate"], "b")
    it.review.decide(it.ids["authenticate"], "accept")
    before = it.project.read(shop.AUTH)
    it.project.write(shop.AUTH, before.replace("ValueError", "KeyError"))
    assert it.rescan() == 1
    assert (it.state("validate"), it.state("authenticate")) == (State.STALE, State.ACCEPTED)
    it.project.write(shop.AUTH, before)
    it.rescan()
    assert it.state("validate") is State.ACCEPTED


def test_a_finding_that_has_gone_is_dropped_unless_it_is_being_looked_at(it):
    it.review.skip(it.ids["authenticate"])
    it.project.write(shop.AUTH, "# Shadow: src/auth.py\n")
    it.rescan(keep=it.ids["validate"])
    assert it.shown() == ["validate", "add", "total", "discount"]
    assert (it.state("validate"), it.review.undo()) == (State.STALE, None)


def test_a_group_that_gains_a_member_must_be_decided_again(it):
    it.review.decide(it.ids["add"], "accept")
    copy = bullet(shop.CAPPED)
    it.project.write(shop.CART, it.project.read(shop.CART).replace(copy, copy * 2, 1))
    it.rescan()
    assert (it.state("add"), it.review.decisions) == (State.OPEN, [])


def test_drafts_come_back_before_their_findings_do_despite_a_torn_line(it):
    it.review.decide(it.ids["authenticate"], "accept", Tweaks(texts={"merged": "Gives None."}))
    it.review.decide(it.entry(shop.RAISES), "delete")
    it.review.decide(it.ids["add"], "accept")
    it.review.undo()
    drafts = Drafts(it.project.root)
    with drafts.file.open("ab") as file:
        file.write(b'\n[1]\n{"id": "x", "decision": 5}\n\xff{"id": "cut sho')
    later = Shop(it.project, scanned=False)
    later.review.restore(drafts.load())
    assert later.review.decisions == it.review.decisions
    assert later.shown() == ["validate", "authenticate"]
    later.rescan()
    assert later.state("validate") is State.MOOT
    assert "Gives None." in later.review.card(it.ids["authenticate"]).panes[-1].text


def test_written_decisions_leave_no_draft(it):
    it.review.decide(it.ids["add"], "accept")
    it.review.skip(it.ids["total"])
    assert Drafts(it.project.root).file.exists()
    it.review.written(api.write(it.project.scope(), it.review.decisions).written)
    assert not Drafts(it.project.root).file.exists()
    assert "add" not in it.shown()


def test_a_state_folder_that_cannot_be_written_is_said_and_deciding_goes_on(project, monkeypatch):
    monkeypatch.setenv("MEDITATE_STATE_DIR", str(shop.open_shop(project).root / "src/auth.py"))
    it, drafts = Shop(project), Drafts(project.root)
    it.review.decide(it.ids["add"], "accept")
    drafts.save({"id": it.review.mark(it.ids["add"])})
    assert it.state("add") is State.ACCEPTED
    assert "write them before you quit" in drafts.problem


def test_the_first_to_arrive_is_selected_and_later_ones_leave_the_cursor(project):
    it = Shop(shop.open_shop(project), scanned=False)
    for finding in it.findings:
        it.review.add(finding)
        it.outline.sync()
        assert it.outline.finding is it.findings[0]
    assert it.shown() == ["validate", "authenticate", "add", "total", "discount"]


def test_seeking_goes_round_the_end_and_into_folded_groups(it):
    it.outline.fold(it.outline.rows[1], True)
    visited = []
    for backwards in (False, False, False, True):
        it.outline.seek(lambda leaf: leaf.open, backwards)
        visited.append(it.outline.finding.heading)
        assert it.outline.rows[it.outline.position] is it.outline.cursor
    assert visited == ["total", "discount", "validate", "discount"]


@pytest.mark.parametrize(
    ("query", "symbols"),
    [
        ("kind:conflict", "validate discount"),
        ("kind:dup,near -cents", "authenticate add"),
        ("state:safe", "add"),
        ("skipped", "total"),
        ("store:shadow path:auth EXPIRY", "authenticate"),
        ("store:memory", ""),
        ("kind:", "validate authenticate add total discount"),
    ],
)
def test_filter(it, query, symbols):
    it.review.skip(it.ids["total"])
    it.outline.filter(Query(query), every_entry=False)
    assert it.shown() == symbols.split()
