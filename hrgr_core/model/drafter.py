"""Drafting: from a study's image files, through the agent's decisions, to a `Draft`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from torch import Tensor

from hrgr_core.drafts import (
    Alternative,
    Draft,
    DraftSentence,
    DraftWarning,
    EvidenceMap,
    LungExtent,
    Question,
    Region,
    Source,
    WarningKind,
)
from hrgr_core.errors import HrgrError
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import GENERATE, study_maps
from hrgr_core.model.bundle import Model
from hrgr_core.model.conditioning import Conditioning, ReportSoFar, conditioning_for
from hrgr_core.model.decoding import Action, Trajectory, write_reports
from hrgr_core.model.examination import Examination, PreparedStudy, evidence_maps
from hrgr_core.model.manifest import GRAVE
from hrgr_core.model.memory import explaining_lack_of_memory, is_out_of_memory, release_memory
from hrgr_core.model.places import has_fixed_place, placed
from hrgr_core.names import finding_messages
from hrgr_core.nlp.findings import all_findings, site_findings
from hrgr_core.nlp.language import Language
from hrgr_core.templates.library import Template, TemplateLibrary, anatomy_in_order, stock_templates
from hrgr_core.templates.multilingual import library_in_language
from hrgr_core.translation import Message, mark, tr

_Result = TypeVar("_Result")
_ALTERNATIVES = 5
_DENIALS = {"opacity": "no-airspace-opacity"}
"""The templates that deny one grave finding, where their id is not `no-` and its name."""


class Drafter:
    """Writes drafts with one model and one template library.

    If a GPU runs out of memory, it goes on with a copy of the model on the CPU.
    """

    def __init__(self, model: Model, cache: Path | None = None) -> None:
        self.model = model
        self.examiner = model.examiner(cache)
        self._cache = cache
        self._action_space = model.action_space
        self._other_libraries: dict[str, TemplateLibrary] = {}

    @property
    def language(self) -> Language:
        """The language of its drafts, unless another is asked for."""
        return self._action_space.language

    def use_library(self, library: TemplateLibrary, others: Iterable[TemplateLibrary] = ()) -> None:
        """Draft from these templates, and in their language, in place of the model's own.

        `others` are for the drafts that are asked for in another language.
        """
        self._action_space = self.model.action_space.with_library(library)
        self._other_libraries = {other.language.code: other for other in others}

    def draft(
        self,
        images: Sequence[Path],
        findings: Collection[str] | None = None,
        language: Language | None = None,
    ) -> Draft:
        """Examine a study's images and draft its findings.

        `findings` are described in place of those that the model finds likely. In a `language` that
        the model was not trained in, a draft is of templates alone.
        """
        return self.write(self.examine(images), findings, language)

    def examine(self, images: Sequence[Path]) -> Examination:
        """Check a study's images, and score the findings on them."""
        return self._or_on_cpu(lambda: self.examiner.examine(images))

    def examine_each(self, studies: Iterable[PreparedStudy]) -> Iterator[Examination]:
        """Examine many studies in order, a batch of images at a time."""

        def examine(batch: Sequence[PreparedStudy]) -> list[Examination]:
            return list(self.examiner.examine_each(batch))

        for batch in self.examiner.batches(studies):
            yield from self._or_on_cpu(partial(examine, batch))

    def write(
        self,
        examination: Examination,
        findings: Collection[str] | None = None,
        language: Language | None = None,
    ) -> Draft:
        """Draft a study that has been examined."""
        manifest, space = self.model.manifest, self._action_space_in(language or self.language)
        names, settings = space.findings, manifest.settings.agent
        self._check_names(findings or ())
        retired = {finding.key for finding in site_findings() if finding.retired}
        not_assessed = tuple(name for name in manifest.not_assessed if name not in retired)
        draft = Draft(
            manifest.version,
            not_assessed=tuple(name for name in names if name not in retired),
            views=examination.views,
            warnings=examination.warnings,
            language=space.language.code,
            orientations=examination.orientations,
            is_erect_pa=examination.is_erect_pa,
        )
        if not examination.used:
            return draft
        pairs = zip(names, examination.probabilities, strict=True)
        probabilities = {name: probability for name, probability in pairs if name not in retired}
        conditioning = conditioning_for(
            manifest.findings,
            [probabilities.get(name, -1) for name in names],
            conditioned=settings.conditioned,
            findings=None if findings is None else set(findings),
            has_frontal_view=bool(examination.frontal),
            ratio=examination.ratio.ratio if examination.ratio else None,
        )
        maps = study_maps(examination.features, settings.grid)
        if conditioning.wanted is None and space.is_foreign:
            wanted = self._stated_in_own_language(maps, conditioning)
            conditioning = replace(conditioning, wanted=wanted)
        # The map of a finding that the model does not see, though a reader does, shows nothing.
        seen = conditioning.not_ruled_out | conditioning.likely.difference(manifest.not_assessed)
        regions = self._regions(examination, seen)
        conditioning = _with_broader_findings(conditioning, space.library, regions)
        trajectory = self._decide(space, maps, conditioning)
        sentences = draft_sentences(
            trajectory,
            conditioning,
            space,
            set(manifest.not_assessed),
            regions,
            by_anatomy=settings.by_anatomy,
        )
        stated = {f for sentence in sentences for f in space.language.parse(sentence.text).stated}
        # A grave finding that no template could state is asked about too, and so never lost.
        unsettled = conditioning.suspected | (conditioning.wanted or set())
        asked = [f for f in GRAVE if f in (conditioning.not_ruled_out & unsettled) - stated]
        missing = [name for name in names if name in (conditioning.wanted or set()) - stated]
        return replace(
            draft,
            sentences=tuple(sentences),
            probabilities={
                name: round(probability, 4) for name, probability in probabilities.items()
            },
            likely=tuple(name for name in names if name in conditioning.likely),
            suspected=tuple(name for name in names if name in conditioning.suspected),
            described=tuple(name for name in names if name in stated),
            not_assessed=not_assessed,
            warnings=(*examination.warnings, *_text_warnings(missing, not_assessed)),
            template_chances=template_probabilities(trajectory, space),
            questions=tuple(question(f, sentences, space.library, regions.get(f)) for f in asked),
            regions=tuple(region for f, region in regions.items() if f in stated or f in asked),
            cardiothoracic_ratio=examination.ratio,
            lungs=tuple(_lung_extents(examination)),
        )

    def evidence(
        self, images: Sequence[Path], findings: Collection[str]
    ) -> list[EvidenceMap | None]:
        """Return each image's map of these findings; None for an image that was not used."""
        self._check_names(findings)
        examination, names = self.examine(images), self._action_space.findings
        if not (examination.used and findings):
            return [None] * len(images)
        return evidence_maps(examination, [names.index(name) for name in findings])

    def _regions(self, examination: Examination, findings: Collection[str]) -> dict[str, Region]:
        records = enumerate(self.model.manifest.findings)
        found = (
            self.examiner.region(examination, *pair) for pair in records if pair[1].name in findings
        )
        return {region.finding: region for region in found if region}

    def _action_space_in(self, language: Language) -> ActionSpace:
        if language.code == self.language.code:
            return self._action_space
        own = self.model.action_space
        library = self._other_libraries.get(language.code) or library_in_language(
            own.library, language
        )
        return own.with_library(library)

    def _decide(
        self, action_space: ActionSpace, maps: Tensor, conditioning: Conditioning
    ) -> Trajectory:
        generates = self.model.manifest.settings.agent.generates

        def decide() -> Trajectory:
            agent, batch = self.model.agent, maps[None]
            return write_reports(agent, action_space, batch, [conditioning], generates=generates)[0]

        return self._or_on_cpu(decide)

    @explaining_lack_of_memory()
    def _or_on_cpu(self, compute: Callable[[], _Result]) -> _Result:
        try:
            return compute()
        except RuntimeError as error:
            if self.model.device.type == "cpu" or not is_out_of_memory(error):
                raise
        self.model = self.model.on_cpu()
        self.examiner = self.model.examiner(self._cache)
        release_memory()
        return compute()

    def _stated_in_own_language(self, maps: Tensor, conditioning: Conditioning) -> frozenset[str]:
        """Return the findings that the agent states in the language that it was trained in.

        An agent that is told no findings may bring one up through its generator alone.
        """
        own = self._action_space_in(self.model.action_space.language)
        actions = self._decide(own, maps, conditioning).actions
        return frozenset().union(*(own.language.parse(each.text).stated for each in actions))

    def _check_names(self, findings: Collection[str]) -> None:
        names = self._action_space.findings
        if unknown := sorted(set(findings) - set(names)):
            message = tr("There is no finding {!r}; choose from: {}.")
            raise HrgrError(message.format(unknown[0], ", ".join(names)))


def _lung_extents(examination: Examination) -> Iterator[LungExtent]:
    for at, image in examination.frontal.items():
        if anatomy := image.anatomy:
            (top, bottom), middle = anatomy.lung_levels, anatomy.midline
            upright = ((middle, top), (middle, bottom), (anatomy.left_lung.right[0], top))
            stored = (image.placement.to_stored(*point) for point in upright)
            yield LungExtent(at, *((round(x, 4), round(y, 4)) for x, y in stored))


def _with_broader_findings(
    conditioning: Conditioning, library: TemplateLibrary, regions: Mapping[str, Region]
) -> Conditioning:
    """Make room for a site's finding that is a kind of another, as a ring opacity is an opacity.

    No sentence may deny the broader one, and it is not stated again for the same place.
    """
    wanted = conditioning.wanted or frozenset()
    if not (broader := library.broader_than(wanted)):
        return conditioning
    repeated = {
        other
        for finding in wanted & regions.keys()
        for other in library.broader_than([finding]) & regions.keys()
        if regions[other].side != "bilateral" and _peaks_within(regions[other], regions[finding])
    }
    wanted -= repeated
    suspected = conditioning.suspected | (broader - wanted)
    return replace(conditioning, wanted=wanted, suspected=suspected)


def _peaks_within(region: Region, other: Region) -> bool:
    left, top, right, bottom = other.box
    return region.image == other.image and left <= region.x <= right and top <= region.y <= bottom


def _text_warnings(missing: Sequence[str], not_assessed: Sequence[str]) -> list[DraftWarning]:
    left_out = mark("No template describes, so the draft leaves out: {}.")
    lists = (
        (WarningKind.NOT_DESCRIBED, left_out, missing),
        (WarningKind.NOT_ASSESSED, mark("The model cannot assess: {}."), not_assessed),
    )
    return [
        DraftWarning(kind, Message(key, (finding_messages(items),)))
        for kind, key, items in lists
        if items
    ]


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
        parsed = action_space.parse(template) if template else language.parse(generated)
        said.add(parsed)
        # One region cannot place a sentence about two findings.
        subject = min(parsed.stated) if len(parsed.stated) == 1 else ""
        region = (regions or {}).get(subject or (template.site_finding if template else ""))
        if template and region:
            template = _for_both_sides(template, region, library)
        side, zone = (region.side, region.zone) if region else (None, None)
        text, fields = placed(template.wording if template else generated, language, side, zone)
        sentence = DraftSentence(
            text=text,
            source=source,
            template=template.id if template else None,
            not_assessed=tuple(
                f for f in all_findings() if f in parsed.assumed_absent & not_assessed
            ),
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
    if denying is None or library.parse(denying).assumed_absent != {finding}:
        denying = stock[denial]
    side, zone = (region.side, region.zone) if region else (None, None)
    answers = []
    for template in (_for_both_sides(stating, region, library) if region else stating, denying):
        text, fields = placed(template.wording, language, side, zone)
        answers.append(DraftSentence(text, Source.TEMPLATE, template.id, guesses=fields))
    rank = _rank(answers[0], library)
    before = [at for at, each in enumerate(sentences, 1) if _rank(each, library) <= rank]
    return Question(finding, max(before, default=0), *answers)


def template_probabilities(trajectory: Trajectory, action_space: ActionSpace) -> dict[str, float]:
    """Return the highest probability that the policy gave each template anywhere in the report."""
    return {
        template.id: round(max((a.probabilities[index] for a in trajectory.actions), default=0), 4)
        for index, template in action_space.templates.items()
    }


def _rank(sentence: DraftSentence, library: TemplateLibrary) -> int:
    template, order = library.get(sentence.template or ""), anatomy_in_order(library)
    anatomy = template.anatomy if template else library.anatomy_of(sentence.text)
    return order.index(anatomy) if anatomy in order else len(order)


def _for_both_sides(template: Template, region: Region, library: TemplateLibrary) -> Template:
    """Return the template's plural, such as that for masses, where the finding is in both lungs."""
    plural = library.resolve(f"{template.id}-bilateral") if region.side == "bilateral" else None
    return plural or template


def _describing(finding: str, library: TemplateLibrary) -> Template | None:
    """Return the commonest template that states just this finding, and leaves its place open."""
    return library.template_for(finding, lambda t: not has_fixed_place(t.wording, library.language))


def _additions(action_space: ActionSpace, said: ReportSoFar) -> Iterator[tuple[Source, Template]]:
    """Yield what completes the report. Each is judged by all that has been said before it."""
    library = action_space.library
    # A finding whose only template is newer than the model.
    for finding in sorted(said.remaining):
        template = _describing(finding, library)
        if template and (template.site_finding or said.admits(library.parse(template))):
            yield Source.TEMPLATE, template
    # The paper's post-processing (section 4, "Training Details").
    for template in library.defaults:
        if said.admits_default(action_space.parse(template)):
            yield Source.DEFAULT, template


def _alternatives(action: Action, action_space: ActionSpace) -> tuple[Alternative, ...]:
    if not action.probabilities:
        return ()
    was_open = action.allowed or (True,) * action_space.actions
    others = [at for at in action_space.templates if at != action.index and was_open[at]]
    best = sorted(others, key=lambda at: -action.probabilities[at])[:_ALTERNATIVES]
    pairs = ((action_space.templates[at], action.probabilities[at]) for at in best)
    return tuple(Alternative(t.id, t.wording, round(p, 4)) for t, p in pairs)
