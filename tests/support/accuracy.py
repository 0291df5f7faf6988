"""Signing reports over drafts that say known things."""

from hrgr_core.drafts import Draft, DraftSentence, Question, Source
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db import reports, studies, users
from hrgr_db.drafts import add_draft

CLEAR, EFFUSION = "The lungs are clear.", "There is a left pleural effusion."
BIG_HEART, AIR = "The heart is enlarged.", "There is a right pneumothorax."
FRACTURE = "There is a rib fracture."


def saying(*texts, asks=(), model="first"):
    """A draft by a model that assesses the heart, effusions and air, but not fractures."""
    sentences = tuple(DraftSentence(text, Source.GENERATED) for text in texts)
    return Draft(
        model,
        sentences,
        dict.fromkeys(("cardiomegaly", "effusion", "pneumothorax", "fracture"), 0.1),
        not_assessed=("fracture",),
        questions=tuple(Question(each, 0, sentences[0], sentences[0]) for each in asks),
    )


def sign_over(workspace, study_id, draft, text, by="Ann", *, uses_draft=True, **others):
    """Sign a text, after storing the draft and a redraft that agrees with the text."""
    with workspace.db.write() as tx:
        study, draft_id = studies.get_study(tx, study_id), None
        if draft:
            draft_id = add_draft(tx, study_id, study.image_revision, draft).id
            add_draft(tx, study_id, study.image_revision, saying(text), ticked=["effusion"])
        report = Report("", SourcedText.typed(text), "", draft_id if uses_draft else None)
        signer = users.choose(tx, "account", by) if by else None
        reports.sign(tx, study, report, signer, **others)
        return signer
