"""Drafts and templates to test with."""

from dataclasses import replace

from hrgr_core.drafts import Alternative, Draft, DraftSentence, Guess, Question, Region, Source
from hrgr_core.nlp.languages import language
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.provenance import Fate, retained_sentences
from hrgr_core.reports.report import Report
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.wordings import without_fields


def a_draft(generated="The aorta is tortuous."):
    """One sentence from each source; the last denies what the model cannot assess."""
    return Draft(
        model="scripted-1",
        sentences=(
            DraftSentence("The heart is normal in size.", Source.TEMPLATE, "heart"),
            DraftSentence(generated, Source.GENERATED),
            DraftSentence("No pneumothorax.", Source.DEFAULT, "no-air", ("pneumothorax",)),
        ),
        probabilities={"cardiomegaly": 0.04},
    )


def a_library():
    """A few templates whose wording is the tests' own."""
    return TemplateLibrary(
        [
            Template("heart", "The heart is normal in size.", "heart", frequency=90),
            Template("big-heart", "The heart is enlarged.", "heart", frequency=20, shortcut="cmg"),
            Template("clear", "The lungs are clear.", "lungs", frequency=80),
            Template("opacity", "There is [left|right] airspace opacity.", "lungs", frequency=9),
            Template(
                "nodule",
                "There is a [# mm] nodule in the [left|right] lung.",
                "lungs",
                shortcut="nod",
            ),
            Template("no-air", "No pneumothorax.", "pleura", frequency=70),
            Template("no-fluid", "No pleural effusion.", "pleura", frequency=60),
            Template("neither", "No pleural effusion or pneumothorax.", "pleura", frequency=50),
            Template("fluid", "There is [left|right] pleural effusion.", "pleura", frequency=8),
            Template("air", "There is a [left|right] pneumothorax.", "pleura", frequency=1),
            Template("no-fracture", "No rib fracture.", "bones", frequency=5),
            Template("gone", "No pleural fluid is seen.", "pleura", retired=True),
        ],
        language("en"),
    )


def draft_of(*template_ids, **details):
    """Return a draft of `a_library`'s templates, by a model that cannot assess a pneumothorax."""
    library, sentences = a_library(), []
    for template in map(library.get, template_ids):
        text, fields = without_fields(template.wording)
        unseen = tuple(library.parse(template).assumed_absent & {"pneumothorax"})
        sentences.append(DraftSentence(text, Source.TEMPLATE, template.id, unseen, fields))
    return Draft("scripted-1", tuple(sentences), not_assessed=("pneumothorax",), **details)


def asking_draft():
    """Return a draft that leaves a right pneumothorax and an effusion open."""
    side = Guess(11, 16, ("left", "right"))
    air = Question(
        "pneumothorax",
        2,
        DraftSentence("There is a right pneumothorax.", Source.TEMPLATE, "air", guesses=(side,)),
        DraftSentence("No pneumothorax.", Source.TEMPLATE, "no-air"),
    )
    fluid = Question("effusion", 2, *draft_of("fluid", "no-fluid").sentences)
    return Draft(
        "scripted-1",
        draft_of("heart", "clear", "no-fracture").sentences,
        probabilities={"cardiomegaly": 0.01, "effusion": 0.2, "pneumothorax": 0.3},
        questions=(air, fluid),
        regions=(Region("pneumothorax", 0, 0.3, 0.2, (0.2, 0.1, 0.4, 0.3), "right", "upper"),),
    )


def guessing_draft():
    """Return a draft that states an effusion, and guesses that it is on the right."""
    guess = Guess(11, 16, ("left", "right", "bilateral"))
    alternatives = (
        Alternative("no-fluid", "No pleural effusion.", 0.31),
        Alternative("gone", "No pleural fluid is seen.", 0.2),
        Alternative("neither", "No pleural effusion or pneumothorax.", 0.12),
    )
    effusion = DraftSentence(
        "There is a right pleural effusion.", Source.GENERATED, None, (), (guess,), alternatives
    )
    normal = draft_of("heart", "no-air")
    return replace(
        normal,
        sentences=(normal.sentences[0], effusion, normal.sentences[1]),
        probabilities={"cardiomegaly": 0.004, "effusion": 0.72, "pneumothorax": 0.02},
        likely=("effusion",),
    )


def a_document(library_in=lambda _: a_library()):
    """An empty report that can be edited."""
    document = ReportDocument(library_in)
    document.load(Report())
    return document


def fates_of(draft, findings):
    """What became of each of the draft's sentences."""
    retained = retained_sentences({None: draft}, findings)
    by_index = {origin.sentence: each.fate for origin, each in retained.items()}
    return [by_index.get(index, Fate.DELETED) for index in range(len(draft.sentences))]
