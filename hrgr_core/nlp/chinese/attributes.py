"""A "无" may deny only an attribute of what follows: "无蒂结节" is a nodule without a stalk.

The lexicon lists the common ones. With any other the finding is never taken to be absent: it is
present after "见" or "一枚", and otherwise uncertain, since "无蒂结节" may also mean "no ...".
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from hrgr_core.nlp.catalogue import ABNORMALITIES, ANATOMY, SIDES, findings_named
from hrgr_core.nlp.chinese.clauses import LESIONS, SINGLE_PARTS
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.lexicon import Cue, Phrase
from hrgr_core.nlp.phrasebook import Phrasebook

_CUES = frozenset(Cue)
_JOINING = frozenset({Cue.AND, Cue.OR, Cue.NO})
FEATURES = frozenset(
    {"enhancement", "spiculated", "calcified", "cavity", "wall", "margin", "fluid_level"}
    | {"air_bronchogram", "mass_effect", "displaced", "shift", "destruction", "adhesion"}
)
_LONGEST_ATTRIBUTE = 20
_WITHOUT = re.compile("无|没有|不伴")
_INTRODUCES = re.compile(".*(?:见|见有|发现|探及|可及)|一[个枚处]?")
_UNKNOWN = re.compile(f"[{HAN}]")


def concepts_of(phrases: Sequence[Phrase], phrasebook: Phrasebook) -> list[str]:
    found: list[str] = []
    index = 0
    while index < len(phrases):
        phrase, start = phrases[index], index + 1
        is_there = index > 0 and _introduces(phrases[index - 1])
        may_describe = phrase.concepts == (Cue.NO,) and (is_there or _WITHOUT.match(_text(phrase)))
        following = phrases[start : start + _LONGEST_ATTRIBUTE]
        length = _attribute_length(following, is_there, phrasebook) if may_describe else 0
        if not length and phrase.concepts == (Cue.NO,):
            length = _clause_length(following)
            is_there = is_there or any(
                SIDES.intersection(p.concepts) for p in following[length:][:2]
            )
        if length:
            attribute = (c for each in following[:length] for c in each.concepts)
            found += [] if is_there else [Cue.MAYBE]
            found.append("not_" + "".join(c for c in attribute if c not in _CUES))
        else:
            found += phrase.concepts
        index = start + length
    return found


def _attribute_length(following: Sequence[Phrase], is_there: bool, phrasebook: Phrasebook) -> int:
    """How many phrases describe the finding that comes next; 0 if none does."""
    length, unknown, has_feature, is_list = 0, "", False, False
    for index, phrase in enumerate(following):
        concepts = set(phrase.concepts)
        if concepts and (concepts <= FEATURES or "history" in concepts):
            length, has_feature = index + 1, True
        elif len(concepts) == 1 and _UNKNOWN.fullmatch(phrase.concepts[0]):
            length, unknown = index + 1, unknown + phrase.concepts[0]
        elif concepts and concepts <= _JOINING and length:
            is_list = True
        elif concepts & _CUES:
            return 0
        elif findings_named(concepts) or concepts & (LESIONS | SIDES | SINGLE_PARTS):
            # "胸廓无畸形及骨折" denies both, unless something shows that a new thing is named.
            is_named = is_there or concepts & SIDES or _text(following[index - 1]) == "的"
            if is_list and not is_named:
                return 0
            between = "".join(map(_text, following[:index]))
            rest = phrasebook.remove("narrows_a_denial", between)  # "无外伤性骨折" is a denial.
            if not (has_feature or any(character in rest for character in unknown)):
                return 0
            return index if is_list else length
    return 0


def _clause_length(following: Sequence[Phrase]) -> int:
    """How many phrases a "的" makes into an attribute: "未见纵隔移位的气胸" is a pneumothorax."""
    clause = list(takewhile(lambda phrase: _CUES.isdisjoint(phrase.concepts), following))
    end = next((at for at, phrase in enumerate(clause, 1) if _text(phrase).endswith("的")), 0)
    before, after = ({c for p in part for c in p.concepts} for part in (clause[:end], clause[end:]))
    is_an_event = (
        before & ABNORMALITIES and before & ANATOMY and not before & {"lung", "lymph_node"}
    )
    return end if findings_named(after) and (is_an_event or (before and after & SIDES)) else 0


def _introduces(phrase: Phrase) -> bool:
    """Not "示" or "所见", after which a whole statement follows: "胸片示无气胸"."""
    is_verb_or_count = phrase.concepts == (Cue.AFFIRMED,) or phrase.stems[0] == "一"
    return is_verb_or_count and bool(_INTRODUCES.fullmatch(_text(phrase)))


def _text(phrase: Phrase) -> str:
    return "".join(phrase.stems)
