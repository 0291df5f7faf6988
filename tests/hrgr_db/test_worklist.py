import pytest

from hrgr_db import reports, worklist
from hrgr_db.report_records import Report


def ids(db, search="", offset=0, limit=50):
    with db.read() as tx:
        return [entry.study.id for entry in worklist.page(tx, search, offset, limit).entries]


def sign(db, study, user):
    with db.write() as tx:
        reports.sign(tx, study, Report(impression="Normal."), user)


def test_pages_run_from_the_longest_waiting_to_the_oldest_signed(db, add_study, user):
    added = [add_study() for _ in range(7)]
    for index in (0, 2, 3):
        sign(db, added[index], user)
    pages = [ids(db, offset=offset, limit=3) for offset in (0, 3, 6, 9)]
    assert pages == [[2, 5, 6], [7, 4, 3], [1], []]


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("jürgen MULLER", [1]),
        ("müller^j", [1]),
        ("ａ１７", [1]),
        ("测试甲", [2]),
        ("测试", [2]),
        ("acc-9", [2]),
        ("%", [3]),
        ("_", [3]),
        ("o'neil <b>", [3]),
        ("nobody", []),
    ],
)
def test_search_ignores_case_accents_and_order_and_takes_text_as_text(db, add_study, search, found):
    add_study("Müller, Jürgen", "A17")
    add_study("测试 甲", "B2", accession="ACC-9")
    add_study("O'Neil <b>100%_", "C3")
    assert ids(db, search) == found


def test_the_next_unread_is_further_down_and_then_from_the_top(db, add_study, user):
    added = [add_study() for _ in range(4)]
    sign(db, added[2], user)
    with db.read() as tx:
        assert [worklist.next_unread(tx, after) for after in range(5)] == [1, 2, 4, 4, 1]


def test_the_only_unread_study_is_not_its_own_next(db, add_study):
    study = add_study()
    with db.read() as tx:
        assert worklist.next_unread(tx, study.id) is None
