"""The agent's decisions as a draft's sentences, completed where it left something out."""

from collections.abc import Set

from hrgr_core.drafts import Alternative, DraftSentence, Source
from hrgr_core.ml.agent.moves import Move, Trajectory
from hrgr_core.ml.agent.network import GENERATE
from hrgr_core.ml.agent.repertoire import Repertoire
from hrgr_core.ml.agent.rules import Brief, ReportSoFar
from hrgr_core.templates.fields import without_fields
from hrgr_core.templates.library import ANATOMY_ORDER, Template
from hrgr_core.text.catalogue import FINDINGS

_ALTERNATIVES = 5


def draft_sentences(
    trajectory: Trajectory,
    brief: Brief,
    repertoire: Repertoire,
    not_assessed: Set[str] = frozenset(),
) -> list[DraftSentence]:
    library, said = repertoire.library, ReportSoFar(brief)
    sentences: list[DraftSentence] = []
    anatomies: list[str | None] = []

    def add(source: Source, template: Template | None, move: Move | None = None) -> None:
        generated = move.text if move else ""
        text, fields = without_fields(template.wording) if template else (generated, ())
        reading = repertoire.language.read(text)
        said.add(reading)
        guesses = sorted((*fields, *repertoire.language.guesses(text)), key=lambda g: g.start)
        sentence = DraftSentence(
            text=text,
            source=source,
            template=template.id if template else None,
            not_assessed=tuple(f for f in FINDINGS if f in reading.vouched_for & not_assessed),
            guesses=tuple(guesses),
            alternatives=_alternatives(move, repertoire) if move and move.chances else (),
        )
        position = len(sentences) if move or not template else _place(template, anatomies)
        sentences.insert(position, sentence)
        anatomies.insert(position, template.anatomy if template else None)

    for move in trajectory.moves:
        if move.action != GENERATE:
            add(Source.TEMPLATE, repertoire.templates[move.action], move)
        elif move.text:
            add(Source.GENERATED, None, move)
    # A finding whose only template is newer than the model.
    for finding in sorted(said.remaining):
        if (template := library.describing(finding)) and said.admits(library.reading(template)):
            add(Source.TEMPLATE, template)
    # The paper's post-processing (section 4, "Training Details").
    for template in library.defaults:
        if said.admits_default(library.reading(template)):
            add(Source.DEFAULT, template)
    return sentences


def _place(template: Template, anatomies: list[str | None]) -> int:
    """Before the first sentence on a later part of the anatomy."""
    later = ANATOMY_ORDER[ANATOMY_ORDER.index(template.anatomy) + 1 :]
    return next((i for i, anatomy in enumerate(anatomies) if anatomy in later), len(anatomies))


def _alternatives(move: Move, repertoire: Repertoire) -> tuple[Alternative, ...]:
    others = [
        a for a in repertoire.templates if a != move.action and move.allowed and move.allowed[a]
    ]
    best = sorted(others, key=lambda action: -move.chances[action])[:_ALTERNATIVES]
    pairs = ((repertoire.templates[action], move.chances[action]) for action in best)
    return tuple(Alternative(t.id, t.wording, round(chance, 4)) for t, chance in pairs)


def template_chances(trajectory: Trajectory, repertoire: Repertoire) -> dict[str, float]:
    return {
        template.id: round(max((move.chances[action] for move in trajectory.moves), default=0), 4)
        for action, template in repertoire.templates.items()
    }
