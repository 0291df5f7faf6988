from datetime import date

import pytest

from hrgr_core.reports.report import Report
from hrgr_db import reports, studies, users, worklist
from hrgr_db.records import Instance
from hrgr_db.worklist import StatusFilter, WorklistOrder, WorklistQuery

NORMAL = Report(impression="Normal.")


def page(db, offset=0, limit=50, **query):
    with db.read() as tx:
        return worklist.page(tx, WorklistQuery(**query), offset, limit)


def ids(db, **arguments):
    return [entry.study.id for entry in page(db, **arguments).entries]


def test_pages_run_from_the_longest_waiting_to_the_oldest_signed(db, add_study, user):
    added = [add_study() for _ in range(7)]
    with db.write() as tx:
        for index in (0, 2, 3):
            reports.sign(tx, added[index], NORMAL, user)
    pages = [ids(db, offset=offset, limit=3) for offset in (0, 3, 6, 9)]
    assert pages == [[2, 5, 6], [7, 4, 3], [1], []]


@pytest.mark.parametrize(
    ("show", "found"),
    [
        (StatusFilter.WAITING, [1, 2, 3, 4]),
        (StatusFilter.UNREAD, [1]),
        (StatusFilter.IN_PROGRESS, [2, 3]),
        (StatusFilter.PARKED, [3]),
        (StatusFilter.PRELIMINARY, [4]),
        (StatusFilter.SIGNED, [5]),
    ],
)
def test_filter_by_status(db, add_study, user, show, found):
    add_study()
    for write in (reports.save, reports.park, reports.mark_preliminary, reports.sign):
        study = add_study()
        with db.write() as tx:
            write(tx, study, NORMAL, user)
    assert ids(db, show=show) == found


def test_filter_by_signer(db, add_study, user):
    mine, theirs, imported, _unread = (add_study() for _ in range(4))
    with db.write() as tx:
        other = users.choose(tx, "reading-room", "Reader Two")
        for study, signer in ((mine, user), (theirs, other), (imported, None)):
            reports.sign(tx, study, NORMAL, signer)
    assert ids(db, signer_id=other.id) == [theirs.id]


def test_dates_include_both_ends_and_an_undated_study_goes_by_its_arrival(db, add_study):
    for day in (1, 2, 3, 4):
        add_study(performed_on=date(2020, 6, day))
    undated = add_study()
    arrival = page(db).entries[-1].received_at.astimezone().date()
    assert ids(db, first_day=date(2020, 6, 2), last_day=date(2020, 6, 3)) == [2, 3]
    assert ids(db, first_day=arrival, last_day=arrival) == [undated.id]


def test_the_earliest_and_latest_dates_that_can_be_typed_are_taken(db, add_study):
    add_study()
    assert ids(db, first_day=date(1752, 9, 14), last_day=date.max) == [1]


def test_urgent_studies_lead_in_every_order_and_unrated_ones_lead_the_harmless(db, add_study):
    low, high, unrated, urgent = (add_study() for _ in range(4))
    with db.write() as tx:
        for study, rating in ((low, 0.1), (high, 0.9), (urgent, 0.01)):
            worklist.store_rating(tx, study, rating)
        worklist.mark_urgent(tx, urgent.id, True)
    assert ids(db) == [urgent.id, low.id, high.id, unrated.id]
    assert ids(db, order=WorklistOrder.ABNORMALITY) == [urgent.id, unrated.id, high.id, low.id]


def test_an_urgent_study_that_a_filter_hides_is_counted_until_it_is_signed(db, add_study, user):
    study = add_study("Roe, Joan")
    with db.write() as tx:
        worklist.mark_urgent(tx, study.id, True)
    assert [page(db, search=name).hidden_urgent for name in ("roe", "doe")] == [0, 1]
    with db.write() as tx:
        reports.sign(tx, study, NORMAL, user)
    assert (page(db).urgent, page(db, search="doe").hidden_urgent) == (0, 0)


def test_a_rating_holds_only_for_the_views_that_were_seen(db, add_study):
    def rating():
        (entry,) = page(db).entries
        return entry.is_rated, entry.abnormality

    seen = add_study()
    with db.write() as tx:
        worklist.store_rating(tx, seen, 0.02)
        studies.add_image(tx, seen.id, Instance("late.dcm", path="late.dcm", pixel_hash="1"))
        worklist.store_rating(tx, seen, 0.03)
    assert rating() == (False, None)
    with db.write() as tx:
        studies.add_image(tx, seen.id, Instance("cut.dcm", problem="it is cut short"))
        worklist.store_rating(tx, studies.get_study(tx, seen.id), 0.04)
    assert rating() == (True, None)
    with db.write() as tx:
        worklist.store_rating(tx, studies.get_study(tx, seen.id), 1.6)
    assert rating() == (True, 1.6)


def test_the_change_mark_moves_with_everything_that_the_list_shows(db, add_study, user):
    study, marks = add_study(), []
    for change in (
        lambda tx: None,
        lambda tx: worklist.mark_urgent(tx, study.id, True),
        lambda tx: reports.park(tx, study, NORMAL, user),
        lambda tx: reports.sign(tx, studies.get_study(tx, study.id), NORMAL, user),
    ):
        with db.write() as tx:
            change(tx)
            marks.append(worklist.change_token(tx))
    assert len(set(marks)) == 4


def test_the_change_mark_moves_when_a_readable_view_replaces_the_newest_one(db, add_study):
    study = add_study()
    with db.write() as tx:
        studies.add_image(tx, study.id, Instance("a.dcm", problem="cut short"))
        before = worklist.change_token(tx)
        studies.delete_unreadable_image(tx, studies.images_of(tx, study.id)[0].id)
        studies.add_image(tx, study.id, Instance("a.dcm", path="images/a.dcm"))
        assert worklist.change_token(tx) != before
