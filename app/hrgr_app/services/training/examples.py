"""Training examples: the signed reports that fine-tuning learns from and is tested on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from hrgr_app.services.approved_words import read_allowlist, reader_names
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.settings import language_to_learn
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.training.tuning.snapshot import OTHER_LANGUAGE, SignedStudy, is_held_out
from hrgr_core.translation import mark, tr
from hrgr_db import studies, training_examples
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


def read_examples(
    tx: Transaction, signer: str | None = None, languages: dict[int, Language] | None = None
) -> TrainingExamples:
    """Sort the signed reports into usable and excluded ones.

    `languages` caches each report's language, so that a later call need not load its report again.
    """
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
    written_in = _languages(tx, usable, {} if languages is None else languages)
    language = language_to_learn(tx, Counter(written_in.values()))
    usable = [example for example in usable if written_in[example.study] is language]
    left_out += Counter({OTHER_LANGUAGE: len(written_in) - len(usable)})
    held_out = sum(is_held_out(patient_key(example)) for example in usable)
    last = every[-1].report if every else 0
    return TrainingExamples(
        tuple(usable), held_out, dict(left_out), tuple(signers), signer, last, language.code
    )


def signed_studies(tx: Transaction, usable: Sequence[ExampleRecord]) -> tuple[SignedStudy, ...]:
    """Return the examples with their images and text, masked so that no name reaches the model."""
    found, allowlist, readers = [], read_allowlist(tx), reader_names(tx)
    for start in range(0, len(usable), _PAGE):
        page = {example.study: example for example in usable[start : start + _PAGE]}
        findings, views = (
            training_examples.signed_findings(tx, list(page)),
            studies.images_by_study(tx, list(page)),
        )
        for study, example in page.items():
            paths = tuple(view.instance.path for view in views[study] if view.instance.path)
            names = [studies.get_study(tx, study).patient.identity.name, *readers]
            text = findings[study]
            if headed_parts(text):  # A masked heading could no longer be told from a sentence.
                text = findings_as_sentences(text, language_of(text))
            masked = allowlist.mask(text, names)
            found.append(SignedStudy(str(study), patient_key(example), paths, masked))
    return tuple(found)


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


def _languages(
    tx: Transaction, usable: Sequence[ExampleRecord], known: dict[int, Language]
) -> dict[int, Language]:
    """Return the language of each example's report, by the study's id."""
    ids = [example.study for example in usable if example.report not in known]
    pages = (
        training_examples.signed_findings(tx, ids[at : at + _PAGE])
        for at in range(0, len(ids), _PAGE)
    )
    report_ids = {example.study: example.report for example in usable}
    for page in pages:
        known.update((report_ids[study], language_of(text)) for study, text in page.items())
    return {example.study: known[example.report] for example in usable}


def _match_signer(name: str, signers: Sequence[str]) -> str:
    spaced = " ".join(name.split())
    alike = [signer for signer in signers if signer.casefold() == spaced.casefold()]
    if not alike:
        with_choice = tr("No report is signed by {!r}; choose from: {}.")
        message = with_choice if signers else tr("No report is signed by {!r}.")
        raise HrgrError(message.format(name, ", ".join(signers)))
    return spaced if spaced in alike else alike[0]
