"""The agent's decisions as a draft's sentences, completed where it left something out."""

from collections.abc import Iterator, Set

from hrgr_core.drafts import Alternative, DraftSentence, Source
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import GENERATE
from hrgr_core.model.conditioning import Conditioning, ReportSoFar
from hrgr_core.model.trajectory import Action, Trajectory
from hrgr_core.templates.fields import without_fields
from hrgr_core.templates.library import Template
from hrgr_core.templates.mining import anatomy_of
from hrgr_core.templates.stock import anatomy_in_order
from hrgr_core.text.catalogue import FINDINGS

_ALTERNATIVES = 5


def draft_sentences(
    trajectory: Trajectory,
    conditioning: Conditioning,
    action_space: ActionSpace,
    not_assessed: Set[str] = frozenset(),
    *,
    by_anatomy: bool = False,
) -> list[DraftSentence]:
    """In the agent's own order, unless `by_anatomy` or the library gives one."""
    library, language, said = action_space.library, action_space.language, ReportSoFar(conditioning)
    order = anatomy_in_order(library)
    placed: list[tuple[int, DraftSentence]] = []

    def add(source: Source, template: Template | None, move: Action | None = None) -> None:
        generated = move.text if move else ""
        text, fields = without_fields(template.wording) if template else (generated, ())
        reading = action_space.reading(template) if template else language.read(text)
        said.add(reading)
        sentence = DraftSentence(
            text=text,
            source=source,
            template=template.id if template else None,
            not_assessed=tuple(f for f in FINDINGS if f in reading.vouched_for & not_assessed),
            guesses=tuple(sorted((*fields, *language.guesses(text)), key=lambda g: g.start)),
            alternatives=_alternatives(move, action_space) if move and move.probabilities else (),
        )
        anatomy = template.anatomy if template else anatomy_of(text, library)
        rank = order.index(anatomy) if anatomy in order else len(order)
        later = (index for index, (other, _) in enumerate(placed) if other > rank)
        placed.insert(len(placed) if move else next(later, len(placed)), (rank, sentence))

    for move in trajectory.actions:
        if move.index != GENERATE:
            add(Source.TEMPLATE, action_space.templates[move.index], move)
        elif move.text:
            add(Source.GENERATED, None, move)
    for source, template in _additions(action_space, said):
        add(source, template)
    # The order that an agent has learned is that of its own language's reports.
    if by_anatomy or library.anatomy_order or action_space.is_foreign:
        placed.sort(key=lambda pair: pair[0])
    return [sentence for _, sentence in placed]


def _additions(action_space: ActionSpace, said: ReportSoFar) -> Iterator[tuple[Source, Template]]:
    """Each is judged by what has been said when it is reached, the earlier ones included."""
    library = action_space.library
    # A finding whose only template is newer than the model.
    for finding in sorted(said.remaining):
        if (template := library.describing(finding)) and said.admits(library.reading(template)):
            yield Source.TEMPLATE, template
    # The paper's post-processing (section 4, "Training Details").
    for template in library.defaults:
        if said.admits_default(action_space.reading(template)):
            yield Source.DEFAULT, template


def _alternatives(move: Action, action_space: ActionSpace) -> tuple[Alternative, ...]:
    was_open = move.allowed or (True,) * action_space.actions
    others = [a for a in action_space.templates if a != move.index and was_open[a]]
    best = sorted(others, key=lambda action: -move.probabilities[action])[:_ALTERNATIVES]
    pairs = ((action_space.templates[action], move.probabilities[action]) for action in best)
    return tuple(Alternative(t.id, t.wording, round(chance, 4)) for t, chance in pairs)


def template_chances(trajectory: Trajectory, action_space: ActionSpace) -> dict[str, float]:
    return {
        template.id: round(
            max((move.probabilities[action] for move in trajectory.actions), default=0), 4
        )
        for action, template in action_space.templates.items()
    }
