"""From a study's image files to its draft."""

from collections.abc import Collection, Sequence
from pathlib import Path

from hrgr_core.drafts import Draft, DraftSentence, DraftWarning, EvidenceMap, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.ml.agent.decoding import write_reports
from hrgr_core.ml.agent.network import study_maps
from hrgr_core.ml.agent.sentences import draft_sentences, template_chances
from hrgr_core.ml.briefing import make_brief
from hrgr_core.ml.bundle import Model
from hrgr_core.ml.examination import Examination, Examiner
from hrgr_core.templates.library import TemplateLibrary


class Drafter:
    def __init__(self, model: Model, cache: Path | None = None) -> None:
        self.model = model
        self.examiner = Examiner(model.image, cache)
        self._repertoire = model.repertoire

    def use_library(self, library: TemplateLibrary) -> None:
        """Draft from these templates in place of those that the model was trained with."""
        self._repertoire = self.model.repertoire.with_library(library)

    def draft(self, images: Sequence[Path], findings: Collection[str] | None = None) -> Draft:
        """`findings` are described in place of those that the model finds likely."""
        return self.write(self.examiner.examine(images), findings)

    def write(self, examination: Examination, findings: Collection[str] | None = None) -> Draft:
        manifest, repertoire = self.model.manifest, self._repertoire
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
        maps = study_maps(examination.features.maps, settings.grid)[None]
        (trajectory,) = write_reports(
            self.model.agent, repertoire, maps, [brief], generates=settings.generates
        )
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

    def _check_names(self, findings: Collection[str]) -> None:
        names = self._repertoire.findings
        if unknown := sorted(set(findings) - set(names)):
            raise HrgrError(f"There is no finding {unknown[0]!r}; choose from: {', '.join(names)}.")


def _on_text(
    sentences: Sequence[DraftSentence], missing: Sequence[str], not_assessed: Sequence[str]
) -> list[DraftWarning]:
    guessed = [
        s.text[g.start : g.end].lower() for s in sentences for g in s.guesses if g.end > g.start
    ]
    lists = (
        (WarningKind.NOT_DESCRIBED, "No template describes, so the draft leaves out", missing),
        (WarningKind.GUESSED, "These words are guesses", list(dict.fromkeys(guessed))),
        (WarningKind.NOT_ASSESSED, "The model cannot assess", not_assessed),
    )
    return [
        DraftWarning(kind, f"{opening}: {', '.join(items).replace('_', ' ')}.")
        for kind, opening, items in lists
        if items
    ]
