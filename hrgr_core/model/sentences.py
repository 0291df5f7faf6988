"""The agent's decisions as a draft's sentences, completed where it left something out."""

from collections.abc import Iterator, Mapping, Sequence, Set

from hrgr_core.drafts import Alternative, DraftSentence, Question, Region, Source
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import GENERATE
from hrgr_core.model.conditioning import Conditioning, ReportSoFar
from hrgr_core.model.places import has_fixed_place, placed
from hrgr_core.model.trajectory import Action, Trajectory
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.templates.library import Template, TemplateLibrary, anatomy_in_order, stock_templates
from hrgr_core.templates.mining import anatomy_of

_ALTERNATIVES = 5
_DENIALS = {"opacity": "no-airspace-opacity"}
"""The templates that deny one grave finding, where their id is not `no-` and its name."""


def draft_sentences(
    trajectory: Trajectory,
    conditioning: Conditioning,
    action_space: ActionSpace,
    not_assessed: Set[str] = frozenset(),
    regions: Mapping[str, Region] | None = None,
    *,
    by_anatomy: bool = False,
) -> list[DraftSentence]:
    """Return the sentences in the agent's own order, unless `by_anatomy` or the library gives one.

    `regions` fill in the sides and zones of the findings.
    """
    library, language, said = action_space.library, action_space.language, ReportSoFar(conditioning)
    ranked: list[tuple[int, DraftSentence]] = []

    def add(source: Source, template: Template | None, action: Action | None = None) -> None:
        generated = action.text if action else ""
        reading = action_space.reading(template) if template else language.read(generated)
        said.add(reading)
        # One region cannot place a sentence about two findings.
        region = (regions or {}).get(min(reading.stated)) if len(reading.stated) == 1 else None
        if template and region:
            template = _for_both_sides(template, region, library)
        side, zone = (region.side, region.zone) if region else (None, None)
        text, fields = placed(template.wording if template else generated, language, side, zone)
        sentence = DraftSentence(
            text=text,
            source=source,
            template=template.id if template else None,
            not_assessed=tuple(f for f in FINDINGS if f in reading.vouched_for & not_assessed),
            guesses=fields,
            alternatives=_alternatives(action, action_space) if action else (),
        )
        rank = _rank(sentence, library)
        later = (index for index, (other, _) in enumerate(ranked) if other > rank)
        ranked.insert(len(ranked) if action else next(later, len(ranked)), (rank, sentence))

    for action in trajectory.actions:
        if action.index != GENERATE:
            add(Source.TEMPLATE, action_space.templates[action.index], action)
        elif action.text:
            add(Source.GENERATED, None, action)
    for source, template in _additions(action_space, said):
        add(source, template)
    # The order that an agent has learned is that of its own language's reports.
    if by_anatomy or library.anatomy_order or action_space.is_foreign:
        ranked.sort(key=lambda pair: pair[0])
    return [sentence for _, sentence in ranked]


def question(
    finding: str,
    sentences: Sequence[DraftSentence],
    library: TemplateLibrary,
    region: Region | None,
) -> Question:
    """Return the question on an open finding, placed after the sentences on its anatomy."""
    language = library.language
    stock = {template.id: template for template in stock_templates(language)}
    denial = _DENIALS.get(finding, f"no-{finding}")
    stating = _describing(finding, library) or stock[finding]
    denying = library.resolve(denial)
    # A template that was reworded or merged may deny more than the question asks.
    if denying is None or library.reading(denying).vouched_for != {finding}:
        denying = stock[denial]
    side, zone = (region.side, region.zone) if region else (None, None)
    answers = []
    for template in (_for_both_sides(stating, region, library) if region else stating, denying):
        text, fields = placed(template.wording, language, side, zone)
        answers.append(DraftSentence(text, Source.TEMPLATE, template.id, guesses=fields))
    rank = _rank(answers[0], library)
    before = [at for at, each in enumerate(sentences, 1) if _rank(each, library) <= rank]
    return Question(finding, max(before, default=0), *answers)


def template_chances(trajectory: Trajectory, action_space: ActionSpace) -> dict[str, float]:
    """Return the highest probability that the policy gave each template anywhere in the report."""
    return {
        template.id: round(max((a.probabilities[index] for a in trajectory.actions), default=0), 4)
        for index, template in action_space.templates.items()
    }


def _rank(sentence: DraftSentence, library: TemplateLibrary) -> int:
    template, order = library.get(sentence.template or ""), anatomy_in_order(library)
    anatomy = template.anatomy if template else anatomy_of(sentence.text, library)
    return order.index(anatomy) if anatomy in order else len(order)


def _for_both_sides(template: Template, region: Region, library: TemplateLibrary) -> Template:
    """Return the template's plural, such as that for masses, where the finding is in both lungs."""
    plural = library.resolve(f"{template.id}-bilateral") if region.side == "bilateral" else None
    return plural or template


def _describing(finding: str, library: TemplateLibrary) -> Template | None:
    """Return the commonest template that states just this finding, and leaves its place open."""
    return library.describing(finding, lambda t: not has_fixed_place(t.wording, library.language))


def _additions(action_space: ActionSpace, said: ReportSoFar) -> Iterator[tuple[Source, Template]]:
    """Yield what completes the report. Each is judged by all that has been said before it."""
    library = action_space.library
    # A finding whose only template is newer than the model.
    for finding in sorted(said.remaining):
        if (template := _describing(finding, library)) and said.admits(library.reading(template)):
            yield Source.TEMPLATE, template
    # The paper's post-processing (section 4, "Training Details").
    for template in library.defaults:
        if said.admits_default(action_space.reading(template)):
            yield Source.DEFAULT, template


def _alternatives(action: Action, action_space: ActionSpace) -> tuple[Alternative, ...]:
    if not action.probabilities:
        return ()
    was_open = action.allowed or (True,) * action_space.actions
    others = [at for at in action_space.templates if at != action.index and was_open[at]]
    best = sorted(others, key=lambda at: -action.probabilities[at])[:_ALTERNATIVES]
    pairs = ((action_space.templates[at], action.probabilities[at]) for at in best)
    return tuple(Alternative(t.id, t.wording, round(chance, 4)) for t, chance in pairs)
