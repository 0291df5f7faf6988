"""Made-up drafts, and the reports that were signed from them, in English and Chinese."""

import random
from dataclasses import dataclass
from functools import cache

from hrgr_core.drafts import Alternative, Draft, DraftSentence, Question, Source
from hrgr_core.imaging.views import View
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.templates.library import Template, stock_templates
from hrgr_core.templates.wordings import field_expansions

RARE_WORD = "pneumopericardium"
_RARE_SHARE, _TYPED_SHARE = 0.001, 0.6
_DRAFTS_IN_A_LANGUAGE = 500
_NOT_ASSESSED = ("granuloma", "fracture", "scoliosis")


@dataclass(frozen=True)
class _Wording:
    typed: str
    places: tuple[str, ...]
    things: tuple[str, ...]
    indications: tuple[str, ...]
    normal: str
    effusion: str


_WORDINGS = {
    "en": _Wording(
        "There is a {size} mm {thing} in the {place}.",
        tuple(f"{s} {z}" for s in ("left", "right") for z in ("apex", "upper lobe", "lower lobe")),
        ("nodule", "opacity", "calcified granuloma", "cavity", "mass"),
        ("Cough.", "Chest pain.", "Shortness of breath.", "Fever.", "Before surgery."),
        "No acute cardiopulmonary abnormality.",
        "Small left pleural effusion.",
    ),
    "zh": _Wording(
        "{place}见{size}mm{thing}。",
        tuple(f"{s}肺{z}" for s in "左右" for z in ("尖", "上叶", "下叶")),
        ("结节", "斑片影", "钙化灶", "空洞", "肿块"),
        ("咳嗽。", "胸痛。", "气短。", "发热。", "术前检查。"),
        "心肺未见明显异常。",
        "左侧少量胸腔积液。",
    ),
}


@dataclass(frozen=True)
class MadeUpReport:
    draft: Draft
    indication: str
    findings: SourcedText
    impression: str


def made_up_report(rng: random.Random, code: str, *, may_ask: bool = False) -> MadeUpReport:
    """The reader deletes a sentence of the draft now and then, and often types another."""
    wording = _WORDINGS[code]
    number = rng.randrange(_DRAFTS_IN_A_LANGUAGE)
    draft, offered = _draft(code, number, may_ask and number % 5 == 0)
    sentences = [each for each in offered if rng.random() > 0.05]
    impression = wording.normal
    if rng.random() < _TYPED_SHARE:
        impression = wording.typed.format(
            size=rng.randrange(20, 600) / 10,
            thing=rng.choice(wording.things),
            place=rng.choice(wording.places),
        )
        if rng.random() < 0.15:
            impression = wording.effusion
        sentences.append(SourcedText.typed(impression))
    if code == "en" and rng.random() < _RARE_SHARE:
        sentences.append(SourcedText.typed(f"There is a {RARE_WORD}."))
    findings = SourcedText.joined(sentences, language(code))
    return MadeUpReport(draft, rng.choice(wording.indications), findings, impression)


@cache
def _draft(code: str, number: int, asks: bool) -> tuple[Draft, list[SourcedText]]:
    """Make up a draft as large as the starter's, with the sentences' alternatives."""
    rng, stock = random.Random(number), stock_templates(language(code))
    normal = [each for each in stock if each.default_rank is not None]
    others = [each for each in stock if each.default_rank is None and not each.manual]

    def sentence(template: Template) -> DraftSentence:
        rivals = (Alternative(t.id, t.wording, rng.random()) for t in rng.sample(stock, 3))
        text = rng.choice(field_expansions(template.wording))
        return DraftSentence(text, Source.TEMPLATE, template.id, alternatives=tuple(rivals))

    plain = [each for each in others if "[" not in each.wording]
    sentences = tuple(map(sentence, [*normal, *rng.sample(plain, number % 3)]))
    nodule = Question("nodule", len(sentences), sentences[0], sentences[0])
    draft = Draft(
        "made-up",
        sentences,
        {finding: rng.random() / 2 for finding in FINDINGS},
        not_assessed=_NOT_ASSESSED,
        questions=(nodule,) if asks else (),
        views=(View.FRONTAL, View.LATERAL),
        language=code,
        template_chances={each.id: round(rng.random(), 4) for each in rng.sample(stock, 20)},
    )
    return draft, [SourcedText.from_sentence(draft, n) for n in range(len(draft.sentences))]
