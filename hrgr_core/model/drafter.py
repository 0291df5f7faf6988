"""From a study's image files to its draft."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from hrgr_core.drafts import Draft, DraftWarning, EvidenceMap, Region, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model
from hrgr_core.model.conditioning import Conditioning, conditioning_for
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.examination import Examination, evidence_maps
from hrgr_core.model.manifest import GRAVE
from hrgr_core.model.sentences import draft_sentences, question, template_chances
from hrgr_core.model.trajectory import Trajectory
from hrgr_core.nlp.language import Language
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.multilingual import library_in_language
from hrgr_core.translation import mark, tr


class Drafter:
    def __init__(self, model: Model, cache: Path | None = None) -> None:
        self.model = model
        self.examiner = model.examiner(cache)
        self._action_space = model.action_space
        self._other_libraries: dict[str, TemplateLibrary] = {}

    @property
    def language(self) -> Language:
        """Of its drafts, unless another is asked for."""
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
        """`findings` are described in place of those that the model finds likely.

        In a `language` that the model was not trained in, a draft is of templates alone.
        """
        return self.write(self.examiner.examine(images), findings, language)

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
        draft = Draft(
            manifest.version,
            not_assessed=names,
            views=examination.views,
            warnings=examination.warnings,
            language=space.language.code,
            orientations=examination.orientations,
        )
        if not examination.used:
            return draft
        conditioning = conditioning_for(
            manifest.findings,
            examination.probabilities,
            conditioned=settings.conditioned,
            findings=None if findings is None else set(findings),
            has_frontal_view=bool(examination.frontal),
            ratio=examination.ratio.ratio if examination.ratio else None,
        )
        maps = study_maps(examination.features, settings.grid).to(self.model.device)
        if conditioning.wanted is None and space.is_foreign:
            wanted = self._stated_in_own_language(maps, conditioning)
            conditioning = replace(conditioning, wanted=wanted)
        trajectory = self._decide(space, maps, conditioning)
        # The map of a finding that the model does not see, though a reader does, shows nothing.
        seen = conditioning.not_ruled_out | conditioning.likely.difference(manifest.not_assessed)
        regions = self._regions(examination, seen)
        sentences = draft_sentences(
            trajectory,
            conditioning,
            space,
            set(manifest.not_assessed),
            regions,
            by_anatomy=settings.by_anatomy,
        )
        stated = {f for sentence in sentences for f in space.language.read(sentence.text).stated}
        # A grave finding that no template could state is asked about too, and so never lost.
        unsettled = conditioning.suspected | (conditioning.wanted or set())
        asked = [f for f in GRAVE if f in (conditioning.not_ruled_out & unsettled) - stated]
        missing = [name for name in names if name in (conditioning.wanted or set()) - stated]
        probabilities = zip(names, examination.probabilities, strict=True)
        return replace(
            draft,
            sentences=tuple(sentences),
            probabilities={name: round(probability, 4) for name, probability in probabilities},
            likely=tuple(name for name in names if name in conditioning.likely),
            described=tuple(name for name in names if name in stated),
            not_assessed=manifest.not_assessed,
            warnings=(*examination.warnings, *_on_text(missing, manifest.not_assessed)),
            template_chances=template_chances(trajectory, space),
            questions=tuple(question(f, sentences, space.library, regions.get(f)) for f in asked),
            regions=tuple(region for f, region in regions.items() if f in stated or f in asked),
            cardiothoracic_ratio=examination.ratio,
        )

    def evidence(
        self, images: Sequence[Path], findings: Collection[str]
    ) -> list[EvidenceMap | None]:
        """Return each image's map of these findings; None for an image that was not used."""
        self._check_names(findings)
        examination, names = self.examiner.examine(images), self._action_space.findings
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
        agent, generates = self.model.agent, self.model.manifest.settings.agent.generates
        return write_reports(agent, action_space, maps[None], [conditioning], generates=generates)[
            0
        ]

    def _stated_in_own_language(self, maps: Tensor, conditioning: Conditioning) -> frozenset[str]:
        """An agent that is told no findings may bring one up through its generator alone."""
        own = self._action_space_in(self.model.action_space.language)
        actions = self._decide(own, maps, conditioning).actions
        return frozenset().union(*(own.language.read(each.text).stated for each in actions))

    def _check_names(self, findings: Collection[str]) -> None:
        names = self._action_space.findings
        if unknown := sorted(set(findings) - set(names)):
            message = tr("There is no finding {!r}; choose from: {}.")
            raise HrgrError(message.format(unknown[0], ", ".join(names)))


def _on_text(missing: Sequence[str], not_assessed: Sequence[str]) -> list[DraftWarning]:
    left_out = mark("No template describes, so the draft leaves out: {}.")
    lists = (
        (WarningKind.NOT_DESCRIBED, left_out, missing),
        (WarningKind.NOT_ASSESSED, mark("The model cannot assess: {}."), not_assessed),
    )
    return [
        DraftWarning(kind, message.format(", ".join(items).replace("_", " ")))
        for kind, message, items in lists
        if items
    ]
