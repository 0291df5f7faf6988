import csv
import json
from dataclasses import replace
from datetime import date, timedelta

import pytest

from hrgr_app.cli.main import main
from hrgr_app.services.accuracy import (
    Selection,
    accuracy_for_page,
    drift_text,
    export_csv,
    read_accuracy,
)
from hrgr_app.services.corrections import reinstate_study
from hrgr_app.services.roles import NotAllowedError
from hrgr_core.errors import FileError
from hrgr_core.evaluation.accuracy import Grouping, Measure, Result
from hrgr_core.evaluation.drift import Drift
from hrgr_db import reopenings, reports
from tests.support.accounts import reader_named
from tests.support.accuracy import AIR, BIG_HEART, CLEAR, EFFUSION, FRACTURE, saying, sign_over
from tests.support.corrections import move, remove
from tests.support.exporting import Clinic

FORMULA = '=HYPERLINK("x","王, 芳")'


@pytest.fixture
def sign(workspace, tmp_path):
    """A function that adds a study, numbered from 1, and signs it."""
    clinic, added = Clinic(workspace, tmp_path), []

    def sign_(*arguments, **options):
        added.append(clinic.add(StudyInstanceUID=f"1.2.{len(added)}", PatientID=f"P{len(added)}"))
        return sign_over(workspace, added[-1], *arguments, **options)

    return sign_


def counts(workspace, **selection):
    figures = read_accuracy(workspace).select(Selection(**selection)).figures
    return {result.name: count for result, count in figures.counts.items() if count}


@pytest.mark.both_databases
def test_the_figures_follow_addenda_reopenings_and_corrections(workspace, sign):
    ann = sign(saying(EFFUSION), EFFUSION)
    sign(saying(CLEAR), AIR, reopenable_for=timedelta(minutes=5))
    assert counts(workspace) == {"HIT": 1, "MISS": 1}
    shown = accuracy_for_page(workspace)
    assert accuracy_for_page(workspace, shown) is shown

    with workspace.db.write() as tx:
        reports.add_addendum(tx, 1, f"There is no pleural effusion. {BIG_HEART}", ann)
        reopenings.reopen(tx, 2, ann)
    assert accuracy_for_page(workspace, shown).comparisons.studies.tolist() == [1]
    assert counts(workspace) == {"FALSE_ALARM": 1, "MISS": 1}

    sign_over(workspace, 2, saying(CLEAR), FRACTURE)
    remove(workspace, 1)
    move(workspace, 2)
    assert counts(workspace) == {"NOT_ASSESSED": 1}
    reinstate_study(workspace, 1, "It was a patient after all")
    assert counts(workspace) == {"FALSE_ALARM": 1, "MISS": 1, "NOT_ASSESSED": 1}


@pytest.fixture
def signed(sign):
    sign(saying(EFFUSION, CLEAR), EFFUSION)
    sign(saying(CLEAR, asks=["pneumothorax", "effusion"]), f"{CLEAR} {AIR}", FORMULA)
    sign(saying(BIG_HEART, model="second"), EFFUSION, uses_draft=False)
    sign(saying(), EFFUSION)
    sign(None, EFFUSION)
    sign(saying(CLEAR), EFFUSION, None, uses_draft=False)


def test_the_command_gives_first_drafts_by_group_and_says_what_it_left_out(
    workspace, signed, capsys
):
    def run(*options):
        with pytest.raises(SystemExit) as ended:
            main(["accuracy", "--workspace", str(workspace.folder), *options])
        output = capsys.readouterr()
        return output.err if ended.value.code else output.out

    def groups(by, *options):
        found = json.loads(run("--json", "--by", by, *options))["groups"]
        return {g[by]: (g["hits"], g["misses"], g["false_alarms"], g["word_edits"]) for g in found}

    total = json.loads(run("--json"))
    keys = ("reports", "hits", "misses", "false_alarms", "asked_present", "asked_absent")
    assert [total[key] for key in keys] == [3, 1, 1, 1, 1, 1]
    assert (total["edited_words"], total["signed_words"], total["drift"]) == (5 + 6, 7 + 11, [])
    assert total["miss_rate_low"] < total["miss_rate"] == 0.3333 < total["miss_rate_high"]
    assert total["left_out"] == {"imported": 1, "no_draft": 1, "declined": 1}
    assert groups("model") == {"first": (1, 0, 0, 0.6111), "second": (0, 1, 1, None)}
    assert groups("reader", "--reader", "ann") == {"Ann": (1, 1, 1, 0.7143)}
    assert groups("finding", "--without-draft") == {
        "effusion": (0, 1, 0, None),
        "cardiomegaly": (0, 0, 1, None),
    }
    assert list(groups("month", "--finding", "Effusion").values()) == [(1, 1, 0, 0.6111)]
    assert groups("month", "--until", "2001-01-01") == {}
    assert "swayed" in run("--by", "reader")
    assert "no finding 'gout'" in run("--finding", "gout")
    assert "Nobody named 'Cy'" in run("--reader", "Cy")


def test_the_table_keeps_a_name_as_text_and_cannot_replace_the_database(
    workspace, signed, tmp_path
):
    arguments = workspace, read_accuracy(workspace), Selection(model="first"), list(Grouping)
    export_csv(*arguments, path := tmp_path / "figures.csv")
    total, *rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (total["reports"], total["note"][:12]) == ("2", "Only: first.")
    assert [row["name"] for row in rows if row["by"] == "reader"] == [f"'{FORMULA}", "Ann"]
    for bad in (workspace.folder / "hrgr.sqlite", tmp_path / "missing" / "figures.csv"):
        with pytest.raises(FileError, match=bad.name):
            export_csv(*arguments, bad)


def test_the_notice_of_drift_advises_a_rollback_only_of_the_model_in_use(workspace):
    def notice(model):
        drift = Drift(Measure.MISSES, None, 0.5, 0.2, date(2027, 1, 1), 40, model)
        return drift_text(replace(found, drift=[drift]))

    found = read_accuracy(workspace)
    assert notice(found.active_model).endswith("can roll it back.")
    assert notice("gone").endswith("“gone”, which is no longer in use.")
    assert "X-ray unit" in notice(None)


def test_a_resident_sees_the_departments_figures_and_only_their_own_name(workspace, sign):
    sign(saying(EFFUSION), EFFUSION)
    workspace.reader = reader_named(workspace, "Bo", "resident")
    sign(saying(EFFUSION), EFFUSION, "Bo")
    found = read_accuracy(workspace)
    assert found.comparisons.figures.counts[Result.HIT] == 2
    assert [each.key for each in found.breakdown(found.comparisons, Grouping.READER)] == ["Bo"]
    with pytest.raises(NotAllowedError):
        found.select(Selection(reader="Ann"))
