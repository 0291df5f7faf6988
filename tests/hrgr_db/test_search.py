import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import update

from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db import indexing, reports, search, studies, worklist
from hrgr_db.records import Identity, Patient, Status
from hrgr_db.tables.reports import SignedReportRow
from hrgr_db.tables.studies import StudyRow
from hrgr_db.worklist import SearchCache, WorklistQuery

FINDINGS = (
    "A 1.5 cm nodule. Small left pleural effusion.",
    "右肺见1.2cm结节，边缘清。心影不大；𠮷",
    'Left <b>base</b> is 50% "hazy" OR NEAR(clear). Pleural plaque, no effusion. Œdème',
    "기흉 없음",
)
BY_PATIENT = {
    "jürgen MULLER": [1],
    "müller^j": [1],
    "ａ１７": [1],
    "测试甲": [2],
    "测试": [2],
    "acc-9": [2],
    "%": [3],
    "_": [3],
    "o'neil <b>": [3],
    "nobody": [],
}
BY_TEXT = {
    "EFFUS": [1, 3],
    "fusion": [],
    "effusion left": [1, 3],
    '"pleural effusion"': [1],
    "“pleural effusion”": [1],
    "1.5": [1],
    "结节": [2],
    "节": [2],
    "节结": [],
    "1.2cm结节": [2],
    "𠮷": [2],
    "<b>base": [3],
    "50%": [3],
    "OR": [3],
    "NEAR(": [3],
    "*": [],
    '"': [3],
    "œdeme": [3],
    "기흉": [4],
    "roe nodule": [1],
    "doe nodule": [],
}


def found(db, text, **options):
    with db.write() as tx:
        indexing.catch_up(tx, search.INDEX)
        entries = worklist.page(tx, WorklistQuery(text, **options), 0, 50).entries
    return sorted(entry.study.id for entry in entries)


def test_a_patient_is_found_whatever_the_case_accents_width_or_order(db, add_study):
    add_study("Müller, Jürgen", "A17")
    add_study("测试 甲", "B2", accession="ACC-9")
    add_study("O'Neil <b>100%_", "C3")
    assert {text: found(db, text) for text in BY_PATIENT} == BY_PATIENT


@pytest.mark.parametrize("write", [reports.save, reports.sign])
def test_signed_and_unsigned_text_is_found_alike_and_stays_text(db, add_study, user, write):
    for text in FINDINGS:
        study = add_study("Roe, Ann")
        with db.write() as tx:
            write(tx, study, Report(findings=SourcedText.typed(text)), user)
    assert {text: found(db, text) for text in BY_TEXT} == BY_TEXT
    assert found(db, "nodule", searches_reports=False) == []


def test_the_index_follows_signatures_and_addenda_in_batches(db, add_study, user, monkeypatch):
    monkeypatch.setattr(indexing, "_BATCH", 2)
    added = [add_study() for _ in range(5)]
    with db.write() as tx:
        for study in added:
            reports.save(tx, study, Report(impression="Tentative."), user)
            reports.sign(tx, studies.get_study(tx, study.id), Report(impression="Clear."), user)
    assert (found(db, "clear"), found(db, "tentative")) == ([1, 2, 3, 4, 5], [])
    with db.write() as tx:
        reports.add_addendum(tx, 2, "Rib fracture.", user)
    assert found(db, "clear fracture") == [2]


def test_words_and_reports_of_any_length_are_found(db, add_study, user):
    word = "x" * 3000
    many_words = " ".join(f"w{number:020}" for number in range(60_000))
    for text in (f"{word}a clear", f"{word}b", f"{many_words} hazy"):
        study = add_study()
        with db.write() as tx:
            tx.add(SignedReportRow(**signed_elsewhere(study, text)))
            tx.execute(update(StudyRow).filter_by(id=study.id).values(status=Status.SIGNED))
    wanted = {word: [1, 2], f"{word}b": [2], f'"{word}a cl"': [1], "hazy": [3], "clear": [1]}
    assert [found(db, text) for text in wanted] == list(wanted.values())


def signed_elsewhere(study, findings):
    """Past the limit on new text, as an earlier version may have stored it."""
    empty = {"indication": "", "impression": "", "spans": [], "confirmed": []}
    return empty | {"study_id": study.id, "findings": findings, "imported": True}


def test_a_batch_that_was_overtaken_is_dropped(db, add_study, user):
    study = add_study()
    with db.write() as tx:
        reports.sign(tx, study, Report(impression="Clear."), user)
        overtaken = indexing.next_batch(tx, search.INDEX)
        reports.add_addendum(tx, study.id, "Rib fracture.", user)
        indexing.catch_up(tx, search.INDEX)
        indexing.put_batch(tx, overtaken)
        assert not indexing.backlog(tx, search.INDEX)
    assert found(db, "fracture") == [study.id]


def test_the_pages_of_a_search_run_as_those_of_the_whole_list(db, add_study, user):
    added = [add_study("Roe, Ann") for _ in range(8)]
    with db.write() as tx:
        for index in (3, 0, 2, 6):
            reports.sign(tx, added[index], Report(impression="Clear."), user)
        worklist.change_status(tx, [2, 5], Status.UNREAD, Status.PRIOR)
        for offset in range(10):
            whole = worklist.page(tx, WorklistQuery(), offset, 3)
            assert worklist.page(tx, WorklistQuery("roe"), offset, 3) == whole
            assert [e.study.id for e in whole.entries] == [6, 8, 7, 4, 3, 1, 5, 2][offset:][:3]


def test_what_a_search_found_is_kept_until_it_could_be_otherwise(db, add_study, user, monkeypatch):
    first, second, matches = add_study(), add_study(), SearchCache()
    asked, ask = [], search._studies_with
    monkeypatch.setattr(search, "_studies_with", lambda *given: asked.append(1) or ask(*given))

    def after(change, text="hazy"):
        with db.write() as tx:
            change(tx)
            entries = worklist.page(tx, WorklistQuery(text), 0, 50, matches).entries
        return [entry.study.id for entry in entries], len(asked)

    hazy, clear = Report(impression="Hazy."), Report(impression="Clear.")
    assert after(lambda tx: reports.sign(tx, first, hazy, user)) == ([], 1)
    assert after(lambda tx: indexing.catch_up(tx, search.INDEX)) == ([1], 2)
    assert after(lambda tx: reports.save(tx, second, hazy, user)) == ([2, 1], 2)
    assert after(lambda tx: reports.sign(tx, studies.get_study(tx, 2), clear, user)) == ([1], 3)
    assert after(
        lambda tx: (reports.add_addendum(tx, 2, "Hazy.", user), indexing.catch_up(tx, search.INDEX))
    )[0] == [2, 1]
    renamed = Patient(first.patient.id, Identity(name="Roe"))
    assert after(lambda tx: None, "roe")[0] == []
    assert after(lambda tx: studies.update_from_files(tx, first, renamed, first.exam), "roe")[
        0
    ] == [1]


def test_no_search_is_an_error(db, add_study, user):
    study = add_study()
    with db.write() as tx:
        reports.sign(tx, study, Report(impression="Clear."), user)

    @settings(max_examples=60, suppress_health_check=[HealthCheck.too_slow])
    @given(st.text(st.sampled_from("\"'*^:-+(){}\\\0\ud800\u0301\u00a0¨ a") | st.characters()))
    def check(text):
        assert found(db, text) in ([], [1])

    check()
