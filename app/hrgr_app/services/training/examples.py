"""Training examples: the signed reports that fine-tuning learns from and is tested on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from hrgr_app.services.approved_words import read_allowlist, reader_names
from hrgr_app.services.own_wording import drafted_text
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.settings import language_to_learn
from hrgr_app.services.workspace import Workspace
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.findings import all_findings
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.training.tuning.labels import study_labels
from hrgr_core.training.tuning.snapshot import OTHER_LANGUAGE, Mark, SignedStudy, is_held_out
from hrgr_core.translation import mark, tr
from hrgr_db import annotations, studies, training_examples
from hrgr_db.database import Transaction
from hrgr_db.records import Study, StudyKind
from hrgr_db.training_examples import ExampleRecord

_PAGE = 500
OTHER_SIGNER = mark("signed by someone else")


@dataclass(frozen=True)
class TrainingExamples:
    """The signed reports that a run could use, and counts of those that it could not."""

    usable: tuple[ExampleRecord, ...]
    """The oldest first."""
    held_out: int
    """How many of the usable reports are held out for the verdict."""
    left_out: dict[str, int]
    """The number of unusable reports, by the exclusion reason."""
    signers: tuple[str, ...]
    signer: str | None
    """The signer whose reports alone were asked for, spelt as in their signatures."""
    last_report: int
    language: str = "en"
    """The code of the usable reports' language."""


def patient_key(example: ExampleRecord) -> str:
    """Return the key by which a patient is assigned to training or to the held-out set.

    It is the ID alone, which outlasts a corrected name and a second export of a collection. Two
    people with one ID merely land in the same set.
    """
    return example.patient_id or f"no ID, row {example.patient}"


def read_examples(tx: Transaction, signer: str | None = None) -> TrainingExamples:
    """Sort the signed reports into usable and excluded ones."""
    every = training_examples.list_examples(tx)
    signers = sorted({example.signer for example in every if example.signer})
    if signer is not None:
        signer = _match_signer(signer, signers)
    usable, left_out = [], Counter[str]()
    for example in every:
        reason = OTHER_SIGNER if signer not in (None, example.signer) else example.exclusion
        if reason:
            left_out[str(reason)] += 1
        else:
            usable.append(example)
    written_in = _languages(tx, usable)
    language = language_to_learn(tx, Counter(written_in.values()))
    usable = [example for example in usable if written_in[example.study] is language]
    left_out += Counter({OTHER_LANGUAGE: len(written_in) - len(usable)})
    held_out = sum(is_held_out(patient_key(example)) for example in usable)
    last = every[-1].report if every else 0
    return TrainingExamples(
        tuple(usable), held_out, dict(left_out), tuple(signers), signer, last, language.code
    )


def signed_studies(tx: Transaction, usable: Sequence[ExampleRecord]) -> tuple[SignedStudy, ...]:
    """Return the examples with their images, labels, annotations and text.

    The text is masked so that no name reaches the model. The labels are read before that.
    """
    found, allowlist, readers = [], read_allowlist(tx), reader_names(tx)
    taught = {"", *all_findings()}  # Calipers need no finding, and a retired one is not trained.
    for start in range(0, len(usable), _PAGE):
        page = {example.study: example for example in usable[start : start + _PAGE]}
        signed = training_examples.signed_reports(tx, list(page))
        views, drawn = (
            studies.images_by_study(tx, list(page)),
            _teaching_annotations(tx, list(page)),
        )
        for study, example in page.items():
            paths = {view.id: view.instance.path for view in views[study] if view.instance.path}
            marks = tuple(
                Mark([*paths].index(each.image_id), each.kind, each.points, each.finding)
                for each in drawn.get(study, ())
                if each.image_id in paths and each.is_complete and each.finding in taught
            )
            report, drafts = signed[study]
            is_impression = not report.findings.text.strip()
            text = report.impression if is_impression else report.findings.text
            language = language_of(text)
            # Calipers may show a heart to be of normal size, so they state nothing.
            marked = {m.finding for m in marks if m.kind is not AnnotationKind.CARDIOTHORACIC}
            labels = study_labels(report, drafts, marked - {""}, language)
            if headed_parts(text):  # A masked heading could no longer be told from a sentence.
                text = findings_as_sentences(text, language)
            names = [studies.get_study(tx, study).patient.identity.name, *readers]
            masked = allowlist.mask(text, names)
            found.append(
                SignedStudy(
                    str(study),
                    patient_key(example),
                    tuple(paths.values()),
                    masked,
                    labels,
                    marks,
                    is_impression,
                    example.signer or "",
                    tuple(
                        sorted(piece for piece in drafted_text(report.findings) if piece in masked)
                    ),
                )
            )
    return tuple(found)


def _teaching_annotations(tx: Transaction, study_ids: Sequence[int]) -> dict[int, list[Annotation]]:
    """Return each study's annotations that are tied to a finding, and its calipers."""
    found = annotations.tied_by_study(tx, study_ids)
    for study in training_examples.studies_with_calipers(tx, study_ids):
        every = (stored.annotation for stored in annotations.of_study(tx, study))
        found[study] = [a for a in every if a.finding or a.kind is AnnotationKind.CARDIOTHORACIC]
    return found


def set_excluded(workspace: Workspace, study_id: int, excluded: bool, author: str) -> None:
    """Exclude a study from all later runs, or include it again. Existing models do not change."""
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.TRAIN)
        if excluded:
            training_examples.exclude(tx, study_id, author)
        else:
            training_examples.include(tx, study_id)


def excluded_ids(workspace: Workspace) -> frozenset[int]:
    """Return the ids of the studies that someone has excluded."""
    with workspace.db.read() as tx:
        return frozenset(training_examples.excluded_ids(tx))


def excluded_studies(workspace: Workspace) -> list[Study]:
    """Return the studies that someone has excluded, the latest exclusion first."""
    with workspace.db.read() as tx:
        return [studies.get_study(tx, study_id) for study_id in training_examples.excluded_ids(tx)]


def studies_named(workspace: Workspace, uid: str) -> list[Study]:
    """Return the studies that `hrgr list` prints under this name, or raise HrgrError."""
    with workspace.db.read() as tx:
        found = [study for kind in StudyKind for study in studies.with_uid(tx, uid, kind)]
    if not found:
        raise HrgrError(tr("There is no study {!r}; see `hrgr list`.").format(uid))
    return found


def _languages(tx: Transaction, usable: Sequence[ExampleRecord]) -> dict[int, Language]:
    """Return the language of each example's report, by the study's id."""
    ids = [example.study for example in usable]
    pages = (
        training_examples.signed_findings(tx, ids[at : at + _PAGE])
        for at in range(0, len(ids), _PAGE)
    )
    return {study: language_of(text) for page in pages for study, text in page.items()}


def _match_signer(name: str, signers: Sequence[str]) -> str:
    spaced = " ".join(name.split())
    alike = [signer for signer in signers if signer.casefold() == spaced.casefold()]
    if not alike:
        with_choice = tr("No report is signed by {!r}; choose from: {}.")
        message = with_choice if signers else tr("No report is signed by {!r}.")
        raise HrgrError(message.format(name, ", ".join(signers)))
    return spaced if spaced in alike else alike[0]
