"""From a study's image files to its draft."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from hrgr_core.drafts import Draft, DraftSentence, DraftWarning, EvidenceMap, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.ml.agent.decoding import write_reports
from hrgr_core.ml.agent.moves import Trajectory
from hrgr_core.ml.agent.network import study_maps
from hrgr_core.ml.agent.repertoire import Repertoire
from hrgr_core.ml.agent.rules import Brief
from hrgr_core.ml.agent.sentences import draft_sentences, template_chances
from hrgr_core.ml.briefing import make_brief
from hrgr_core.ml.bundle import Model
from hrgr_core.ml.examination import Examination, Examiner
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.twins import in_language
from hrgr_core.text.language import Language
from hrgr_core.translation import mark, tr


class Drafter:
    def __init__(self, model: Model, cache: Path | None = None) -> None:
        self.model = model
        self.examiner = Examiner(model.image, cache)
        self._repertoire = model.repertoire
        self._other_libraries: dict[str, TemplateLibrary] = {}

    @property
    def language(self) -> Language:
        """Of its drafts, unless another is asked for."""
        return self._repertoire.language

    def use_library(self, library: TemplateLibrary, others: Iterable[TemplateLibrary] = ()) -> None:
        """Draft from these templates, and in their language, in place of the model's own.

        `others` are for the drafts that are asked for in another language.
        """
        self._repertoire = self.model.repertoire.with_library(library)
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
        manifest, repertoire = self.model.manifest, self._repertoire_in(language or self.language)
        names, settings = repertoire.findings, manifest.settings.agent
        self._check_names(findings or ())
        if examination.features is None or examination.probabilities is None:
            return Draft(
                manifest.version,
                not_assessed=names,
                views=examination.views,
                warnings=examination.warnings,
                language=repertoire.language.code,
            )
        probabilities = examination.probabilities.tolist()
        brief = make_brief(
            manifest.findings,
            probabilities,
            conditioned=settings.conditioned,
            findings=None if findings is None else set(findings),
        )
        maps = study_maps(examination.features.maps, settings.grid)
        if brief.wanted is None and repertoire.is_foreign:
            brief = replace(brief, wanted=self._stated_in_own_language(maps, brief))
        trajectory = self._decide(repertoire, maps, brief)
        sentences = draft_sentences(
            trajectory,
            brief,
            repertoire,
            set(manifest.not_assessed),
            by_anatomy=settings.by_anatomy,
        )
        stated = {
            f for sentence in sentences for f in repertoire.language.read(sentence.text).stated
        }
        missing = [name for name in names if name in (brief.wanted or set()) - stated]
        return Draft(
            manifest.version,
            sentences=tuple(sentences),
            probabilities={name: round(p, 4) for name, p in zip(names, probabilities, strict=True)},
            likely=tuple(name for name in names if name in brief.likely),
            described=tuple(name for name in names if name in stated),
            not_assessed=manifest.not_assessed,
            views=examination.views,
            warnings=(*examination.warnings, *_on_text(sentences, missing, manifest.not_assessed)),
            language=repertoire.language.code,
            template_chances=template_chances(trajectory, repertoire),
        )

    def evidence(
        self, images: Sequence[Path], findings: Collection[str]
    ) -> list[EvidenceMap | None]:
        """For each image, where the model looked for these findings; None for one not used."""
        self._check_names(findings)
        examination, names = self.examiner.examine(images), self._repertoire.findings
        if examination.features is None or not findings:
            return [None] * len(images)
        maps = self.model.image.evidence(examination.features, list(map(names.index, findings)))
        by_position = dict(zip(examination.used, maps.tolist(), strict=True))
        return [by_position.get(position) for position in range(len(images))]

    def _repertoire_in(self, language: Language) -> Repertoire:
        if language.code == self.language.code:
            return self._repertoire
        own = self.model.repertoire
        library = self._other_libraries.get(language.code) or in_language(own.library, language)
        return own.with_library(library)

    def _decide(self, repertoire: Repertoire, maps: Tensor, brief: Brief) -> Trajectory:
        agent, generates = self.model.agent, self.model.manifest.settings.agent.generates
        return write_reports(agent, repertoire, maps[None], [brief], generates=generates)[0]

    def _stated_in_own_language(self, maps: Tensor, brief: Brief) -> frozenset[str]:
        """An agent that is told no findings may bring one up through its generator alone."""
        own = self._repertoire_in(self.model.repertoire.language)
        moves = self._decide(own, maps, brief).moves
        return frozenset().union(*(own.language.read(move.text).stated for move in moves))

    def _check_names(self, findings: Collection[str]) -> None:
        names = self._repertoire.findings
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
