"""An impression made of the findings' own sentences, so that it can state nothing new."""

from hrgr_core.text.catalogue import FINDINGS
from hrgr_core.text.language import Language


def suggest_impression(findings_text: str, language: Language) -> str:
    """The abnormal sentences, shortened and most important first. Empty for empty findings."""
    sentences = language.sentences(findings_text)
    abnormal = [s for s in sentences if not language.read(s).is_normal]
    if not abnormal:
        return language.phrasebook.wordings["normal_impression"] if sentences else ""
    abnormal.sort(key=lambda s: min(map(FINDINGS.index, language.read(s).stated), default=5))
    return language.join(language.tidy(language.phrasebook.remove("padding", s)) for s in abnormal)
