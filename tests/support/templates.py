"""Libraries and signed reports to curate."""

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.nlp.languages import language
from hrgr_core.reports.provenance import TYPED, SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.templates.library import TemplateLibrary, stock_templates
from hrgr_core.templates.wordings import without_fields
from hrgr_db import reports, studies
from hrgr_db.drafts import add_draft
from hrgr_db.records import Exam, Identity, StudyKind

ENGLISH = language("en")
STOCK = TemplateLibrary(stock_templates(ENGLISH), ENGLISH)


def after(library, *steps):
    """Return the library after the steps, each an operation with its arguments."""
    for operation, *arguments in steps:
        library = operation(library, *arguments).patch.applied_to(library)
    return library


def draft_of(*template_ids, library=STOCK):
    wordings = ((id_, *without_fields(library.get(id_).wording)) for id_ in template_ids)
    sentences = (DraftSentence(text, Source.TEMPLATE, id_, (), f) for id_, text, f in wordings)
    return Draft("scripted-1", tuple(sentences))


def corrected(draft, changes=None):
    """`changes` are by template id: the text typed over the sentence but for its full stop."""
    sentences = []
    for index, sentence in enumerate(draft.sentences):
        offered = SourcedText.from_sentence(draft, index)
        typed = (changes or {}).get(sentence.template)
        if typed is None:
            sentences.append(offered)
        elif typed:
            stop = (".", offered.spans[0].origin)
            sentences.append(SourcedText.from_pieces([(typed.removesuffix("."), TYPED), stop]))
    return SourcedText.joined(sentences, ENGLISH)


def sign_reports(workspace, findings, draft=None, name="Signed^Earlier"):
    """One new study for each text, and their ids."""
    ids = []
    with workspace.db.write() as tx:
        for text in findings:
            patient = studies.add_patient(tx, Identity(name=name))
            study = studies.add_study(tx, patient, Exam(f"9.9.{patient.id}", StudyKind.DICOM))
            draft_id = draft and add_draft(tx, study.id, study.image_revision, draft).id
            sourced = SourcedText.typed(text) if isinstance(text, str) else text
            reports.sign(tx, study, Report(findings=sourced, draft_id=draft_id), signer=None)
            ids.append(study.id)
    return ids
