"""How the model is doing here: first drafts against signed reports, as a page or a command."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from hrgr_app.services import draft_comparisons as comparing
from hrgr_app.services import report_labels
from hrgr_app.services.export.release import check_outside_workspace
from hrgr_app.services.indexing import catch_up, catch_up_briefly
from hrgr_app.services.models import model_name, read_registry
from hrgr_app.services.roles import NotAllowedError, Permission, is_allowed
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError, unwritable
from hrgr_core.evaluation.accuracy import Comparisons, Figures, Grouping, Measure, Rate, Result
from hrgr_core.evaluation.drift import Drift, find_drift
from hrgr_core.io.atomic import atomic_write
from hrgr_core.names import finding_label, join_list
from hrgr_core.nlp.findings import all_findings
from hrgr_core.progress import OnProgress, ignore_progress
from hrgr_core.templates.files import to_cell
from hrgr_core.translation import mark, tr
from hrgr_db import draft_comparisons, indexing, studies
from hrgr_db.database import Transaction
from hrgr_db.draft_comparisons import DraftUse
from hrgr_db.records import Study, User

CAUTION = mark(
    "Readers who saw the draft are swayed by it: a finding that both overlook is counted nowhere, "
    "and a wrong one that was signed counts as a hit. So these figures probably flatter the model."
)
_INDEXES = (report_labels.INDEX, comparing.INDEX)
_COUNT_KEYS = {
    Result.HIT: "hits",
    Result.MISS: "misses",
    Result.FALSE_ALARM: "false_alarms",
    Result.ASKED_PRESENT: "asked_present",
    Result.ASKED_ABSENT: "asked_absent",
    Result.NOT_ASSESSED: "not_assessed",
}
_LEFT_OUT = {
    DraftUse.IMPORTED: mark("{:,} imported"),
    DraftUse.NO_DRAFT: mark("{:,} without a draft"),
    DraftUse.DECLINED: mark("{:,} that the model declined"),
}
_DRIFTS = {
    Measure.HITS: mark("hits have fallen from {} to {}"),
    Measure.MISSES: mark("misses have risen from {} to {}"),
    Measure.FALSE_ALARMS: mark("false alarms have risen from {} to {}"),
    Measure.EDITS: mark("corrections have risen from {} to {} in 100 words"),
}


@dataclass(frozen=True)
class Selection:
    """Which reports to count. By default it is all of them."""

    first_day: date = date.min
    last_day: date = date.max
    finding: str | None = None
    reader: str | None = None
    model: str | None = None
    only_unused: bool = False
    """Only the reports that were written without the draft's text, and so were swayed least."""


@dataclass(frozen=True, eq=False)
class Group:
    """One row of a breakdown."""

    key: str
    name: str
    """What the window calls it."""
    comparisons: Comparisons
    figures: Figures


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Every signed report beside its first draft, as read at one moment."""

    comparisons: Comparisons
    left_out: Counter[DraftUse]
    drift: list[Drift]
    backlog: int
    """About how many signed reports the figures lack, because they are not indexed yet."""
    model_names: dict[str, str]
    active_model: str
    only_reader: str | None
    """The one reader whose own figures may be shown, if this user may not compare readers."""
    read_at: object
    """While this stays the same, so does all the rest."""

    def may_show(self, reader: str) -> bool:
        return self.only_reader in (None, reader)

    def within_reach(self, selection: Selection) -> Selection:
        """Return a selection without a reader who may not be shown, or a finding that has gone."""
        reader, finding = selection.reader, selection.finding
        return replace(
            selection,
            reader=reader if reader is not None and self.may_show(reader) else None,
            finding=finding if finding in self.comparisons.findings else None,
        )

    def select(self, selection: Selection) -> Comparisons:
        """Return the selected reports."""
        chosen = self.comparisons.between(selection.first_day, selection.last_day)
        if selection.reader is not None:
            if not self.may_show(selection.reader):
                raise NotAllowedError(tr(Permission.COMPARE_READERS.refusal))
            chosen = chosen.of_reader(selection.reader)
        if selection.model is not None:
            chosen = chosen.of_model(selection.model)
        if selection.only_unused:
            chosen = chosen[~chosen.is_begun_from_draft]
        if selection.finding is not None:
            if selection.finding not in chosen.findings:
                message = tr("There is no finding {!r}; see `hrgr findings list`.")
                raise HrgrError(message.format(selection.finding))
            chosen = chosen.of_finding(selection.finding)
        return chosen

    def breakdown(self, chosen: Comparisons, by: Grouping) -> list[Group]:
        """Return the figures of each finding, month, reader or model."""
        return [
            Group(key, self.name_of(by, key), own, own.figures)
            for key, own in chosen.groups(by)
            if by is not Grouping.READER or self.may_show(key)
        ]

    def name_of(self, by: Grouping, key: str) -> str:
        """Return what the window calls a group."""
        if by is Grouping.FINDING:
            return finding_label(key)
        return self.model_names.get(key, key) if by is Grouping.MODEL else key


def read_accuracy(workspace: Workspace, on_progress: OnProgress = ignore_progress) -> Accuracy:
    """Return the comparisons of all signed reports, however long it takes to index them."""
    catch_up(workspace, *_INDEXES, on_progress=on_progress)
    return accuracy_for_page(workspace)


def accuracy_for_page(workspace: Workspace, shown: Accuracy | None = None) -> Accuracy:
    """Return what can be indexed without a wait. That is `shown` itself while it holds."""
    backlog = catch_up_briefly(workspace, *_INDEXES)
    with workspace.db.read() as tx:
        registry, only_reader = read_registry(tx), _only_reader(tx, workspace.reader)
        names = {model.version: model_name(model) for model in registry.models}
        active = registry.active.version
        positions = [indexing.position(tx, each) for each in _INDEXES]
        read_at = positions, backlog, names, active, only_reader
        if shown and shown.read_at == read_at:
            return shown
        comparisons = Comparisons.of(draft_comparisons.compared(tx), all_findings())
        left_out = draft_comparisons.left_out(tx)
    drift = [] if backlog else find_drift(comparisons)  # The newest reports are indexed last.
    return Accuracy(comparisons, left_out, drift, backlog, names, active, only_reader, read_at)


def load_studies(workspace: Workspace, study_ids: Iterable[int]) -> list[Study]:
    """Load some of the studies behind a figure."""
    with workspace.db.read() as tx:
        return [studies.get_study(tx, study_id) for study_id in study_ids]


def figure_fields(figures: Figures) -> dict[str, int | float | None]:
    """Return the figures by their keys in JSON and CSV. What is not known is None."""
    fields: dict[str, int | float | None] = {"reports": figures.reports}
    fields |= {key: figures.counts[result] for result, key in _COUNT_KEYS.items()}
    fields |= {"edited_words": figures.edits, "signed_words": figures.words}
    for measure in Measure:
        rate = figures.rates.get(measure)
        low, high = rate.interval if rate and rate.interval else (None, None)
        values = rate.value if rate else None, low, high
        for suffix, value in zip(("", "_low", "_high"), values, strict=True):
            fields[measure + suffix] = None if value is None else round(value, 4)
    return fields


def export_csv(
    workspace: Workspace,
    accuracy: Accuracy,
    selection: Selection,
    groupings: Sequence[Grouping],
    path: Path,
) -> None:
    """Write the selected reports' figures, in all and by each grouping. It names no patient."""
    check_outside_workspace(workspace, path)
    chosen, text = accuracy.select(selection), io.StringIO()
    writer, totals = csv.writer(text), figure_fields(chosen.figures)
    writer.writerow(["by", "key", "name", *totals, "note"])
    note = f"{selection_text(accuracy, selection)} {tr(CAUTION)}".strip()
    writer.writerow(["all", "", tr("All"), *totals.values(), to_cell(note)])
    for by in groupings:
        for group in accuracy.breakdown(chosen, by):
            numbers = figure_fields(group.figures).values()
            writer.writerow([by, to_cell(group.key), to_cell(group.name), *numbers, ""])
    try:
        atomic_write(path, text.getvalue().encode("utf-8-sig"))  # By the mark Excel knows UTF-8.
    except OSError as error:
        raise unwritable(path, error) from error


def selection_text(accuracy: Accuracy, selection: Selection) -> str:
    """Say how a selection narrows the reports, or nothing if it does not."""
    groups = {
        Grouping.FINDING: selection.finding,
        Grouping.READER: selection.reader,
        Grouping.MODEL: selection.model,
    }
    parts = [accuracy.name_of(by, key) for by, key in groups.items() if key is not None]
    if selection.first_day != date.min:
        parts.append(tr("signed from {}").format(selection.first_day))
    if selection.last_day != date.max:
        parts.append(tr("signed until {}").format(selection.last_day))
    if selection.only_unused:
        parts.append(tr("written without the draft"))
    return tr("Only: {}.").format(join_list(parts)) if parts else ""


def left_out_text(accuracy: Accuracy) -> str:
    """Say how many signed reports have no draft to be compared with, or nothing if none has."""
    counts = accuracy.left_out
    reasons = [tr(text).format(counts[use]) for use, text in _LEFT_OUT.items() if counts[use]]
    return tr("Left out: {}.").format(join_list(reasons)) if reasons else ""


def number_text(measure: Measure, value: float) -> str:
    """Return a rate as it is shown: a percentage, or corrections in 100 words."""
    return f"{100 * value:.0f}" + ("" if measure is Measure.EDITS else "%")


def rate_text(measure: Measure, rate: Rate | None) -> str:
    """Return a rate with its interval, such as "61% (57–65)", or a dash if there is none."""
    if rate is None:
        return "–"
    ends = "–".join(f"{100 * end:.0f}" for end in rate.interval or ())
    return number_text(measure, rate.value) + (f" ({ends})" if ends else "")


def drift_text(accuracy: Accuracy) -> str:
    """Say what has become worse in the latest reports, or nothing if nothing has."""
    if not (drift := accuracy.drift):
        return ""
    changes = []
    for each in drift:
        rates = (number_text(each.measure, rate) for rate in (each.earlier, each.recent))
        change = tr(_DRIFTS[each.measure]).format(*rates)
        name = finding_label(each.finding).lower() if each.finding else ""
        changes.append(tr("for {}, {}").format(name, change) if name else change)
    if (model := drift[0].new_model) is None:
        advice = tr("Look for a new X-ray unit, protocol or way of reporting.")
    elif model == accuracy.active_model:
        advice = tr("The model has changed too; the Training page can roll it back.")
    else:
        name = accuracy.name_of(Grouping.MODEL, model)
        advice = tr("Some were by “{}”, which is no longer in use.").format(name)
    text = tr("The drafts have become worse in the latest {:,} reports, since {}: {}. {}")
    return text.format(drift[0].reports, drift[0].since, tr("; ").join(changes), advice)


def _only_reader(tx: Transaction, user: User | None) -> str | None:
    if is_allowed(tx, user, Permission.COMPARE_READERS):
        return None
    return user.name if user else ""
