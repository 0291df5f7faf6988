"""From a study's image files to its draft."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from hrgr_core.drafts import Draft, DraftSentence, DraftWarning, EvidenceMap, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model
from hrgr_core.model.conditioning import Conditioning, conditioning_for
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.examination import Examination, Examiner
from hrgr_core.model.sentences import draft_sentences, template_chances
from hrgr_core.model.trajectory import Trajectory
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.twins import in_language
from hrgr_core.text.language import Language
from hrgr_core.translation import mark, tr


class Drafter:
    def __init__(self, model: Model, cache: Path | None = None) -> None:
        self.model = model
        self.examiner = Examiner(model.image, cache)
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
        manifest, action_space = (
            self.model.manifest,
            self._action_space_in(language or self.language),
        )
        names, settings = action_space.findings, manifest.settings.agent
        self._check_names(findings or ())
        if examination.features is None or examination.probabilities is None:
            return Draft(
                manifest.version,
                not_assessed=names,
                views=examination.views,
                warnings=examination.warnings,
                language=action_space.language.code,
            )
        probabilities = examination.probabilities.tolist()
        conditioning = conditioning_for(
            manifest.findings,
            probabilities,
            conditioned=settings.conditioned,
            findings=None if findings is None else set(findings),
        )
        maps = study_maps(examination.features.maps, settings.grid)
        if conditioning.wanted is None and action_space.is_foreign:
            conditioning = replace(
                conditioning, wanted=self._stated_in_own_language(maps, conditioning)
            )
        trajectory = self._decide(action_space, maps, conditioning)
        sentences = draft_sentences(
            trajectory,
            conditioning,
            action_space,
            set(manifest.not_assessed),
            by_anatomy=settings.by_anatomy,
        )
        stated = {
            f for sentence in sentences for f in action_space.language.read(sentence.text).stated
        }
        missing = [name for name in names if name in (conditioning.wanted or set()) - stated]
        return Draft(
            manifest.version,
            sentences=tuple(sentences),
            probabilities={name: round(p, 4) for name, p in zip(names, probabilities, strict=True)},
            likely=tuple(name for name in names if name in conditioning.likely),
            described=tuple(name for name in names if name in stated),
            not_assessed=manifest.not_assessed,
            views=examination.views,
            warnings=(*examination.warnings, *_on_text(sentences, missing, manifest.not_assessed)),
            language=action_space.language.code,
            template_chances=template_chances(trajectory, action_space),
        )

    def evidence(
        self, images: Sequence[Path], findings: Collection[str]
    ) -> list[EvidenceMap | None]:
        """For each image, where the model looked for these findings; None for one not used."""
        self._check_names(findings)
        examination, names = self.examiner.examine(images), self._action_space.findings
        if examination.features is None or not findings:
            return [None] * len(images)
        maps = self.model.image.evidence(examination.features, list(map(names.index, findings)))
        by_position = dict(zip(examination.used, maps.tolist(), strict=True))
        return [by_position.get(position) for position in range(len(images))]

    def _action_space_in(self, language: Language) -> ActionSpace:
        if language.code == self.language.code:
            return self._action_space
        own = self.model.action_space
        library = self._other_libraries.get(language.code) or in_language(own.library, language)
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
        moves = self._decide(own, maps, conditioning).actions
        return frozenset().union(*(own.language.read(move.text).stated for move in moves))

    def _check_names(self, findings: Collection[str]) -> None:
        names = self._action_space.findings
        if unknown := sorted(set(findings) - set(names)):
            message = tr("There is no finding {!r}; choose from: {}.")
            raise HrgrError(message.format(unknown[0], ", ".join(names)))


def _on_text(
    sentences: Sequence[DraftSentence], missing: Sequence[str], not_assessed: Sequence[str]
) -> list[DraftWarning]:
    guessed = [
        s.text[g.start : g.end].lower() for s in sentences for g in s.guesses if g.end > g.start
    ]
    lists = (
        (
            WarningKind.NOT_DESCRIBED,
            mark("No template describes, so the draft leaves out: {}."),
            missing,
        ),
        (WarningKind.GUESSED, mark("These words are guesses: {}."), list(dict.fromkeys(guessed))),
        (WarningKind.NOT_ASSESSED, mark("The model cannot assess: {}."), not_assessed),
    )
    return [
        DraftWarning(kind, message.format(", ".join(items).replace("_", " ")))
        for kind, message, items in lists
        if items
    ]
