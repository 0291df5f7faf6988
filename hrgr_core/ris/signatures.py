"""The signature, dictation and letterhead lines that a RIS writes into a report's text.

One is removed only as far as it is recognised, and never if it speaks of a finding. So an unusual
one stays in the text, but no clinical sentence is lost with it.
"""

import re
from dataclasses import dataclass
from functools import cache

from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.labeller import label_report
from hrgr_core.nlp.languages import all_languages, language_of
from hrgr_core.ris.dates import DATE

RULE = r"[*=#_~\-—【】\[\]<> \t]"
"""The characters that rules and banners are drawn with."""
SENTENCE_START = r"(?:^|(?<=[.。;；]))[ \t\u3000]*"

# The words that begin a signature: "This report was dictated and signed by", "Radiologist:".
_FINAL_VERB = (
    r"(?:e-?|co-?)?signed(?: off)?|verified|authenticated|approved|authori[sz]ed|finali[sz]ed"
    r"|attested"
)
_READING_VERB = r"reported|read|interpreted"
_VERB = (
    r"(?:(?:electronically|digitally|personally) )?"
    rf"(?:{_FINAL_VERB}|{_READING_VERB}|dictated|transcribed|typed|reviewed|edited)"
    r"(?: electronically)?"
)
_SIGNED_BY = (
    r"(?i:(?:(?:this |the )?(?:final )?(?:report|document|addendum|exam(?:ination)?|study) "
    r"(?:has been |was |is )?)?"
    rf"{_VERB}(?:(?: and |, | ?[&/] ?){_VERB})*(?: by ?:?| ?:)"
    r"|(?:(?:signing|attending|reporting|reading|interpreting|resident) )?radiologist ?:"
    r"|(?:electronic )?signature ?:|/e?s/)"
)
_SIGNED_ON = (
    rf"(?i:(?:date )?(?:{_VERB}|report|dictation|transcription)(?: date(?:/time| and time)?)?"
    r"|D?[DT](?= ?:))"
)

# A name is up to six capitalised words, which end at a degree, a role, a date or another label.
_DEGREE = r"(?:M\.? ?D|D\.?O|Ph\.?D|MBBS|MBChB|MPH|FRCR|FRCPC|FRANZCR|FACR)\b\.?"
_ROLE = r"(?i:(?:consultant|attending|staff|resident|reporting) )?(?i:radiologist|radiographer)"
_NAME_WORD = (
    rf"(?!{_SIGNED_BY}|{_DEGREE}|{_ROLE}|{DATE}|(?i:on|at|date|time)\b)"
    r"(?:(?i:dr|prof|mrs?|ms)\.|[A-Z]\.|(?:van|von|de|der|da|del|al)\b"
    r"|(?!\d|[a-z])[\w'’-]++(?! ?:\s))"
)
_NAME = rf"(?:{_NAME_WORD}[ ,^]{{0,2}}){{0,5}}{_NAME_WORD}(?:,? {_DEGREE})*"
_REGISTRATION = r"[ ,(]+GMC(?: (?i:number|no\.?))?:? ?\d+\)?"
_TYPISTS_INITIALS = r" +[A-Z]{2,3}[/:][a-z]{2,3}"
_LOGIN = r"(?<=:) ?[a-z][a-z.]+\d*"
TIME_ZONE = r"[A-Z]{1,2}[SD]?T\b"
_WHEN = rf"[ ,(\-]*(?i:(?:on|at|dated?|date/time) ?:? *)?(?P<date>{DATE})(?: {TIME_ZONE})?\)?"
# A signature ends its line or its sentence, or comes before another label.
_END = r"(?:\.?[ \t*]*$|\.(?= )|(?<=\.)(?= )|(?=[ ,;]+(?:\w+[ /]){0,3}(?:\w+ ?:|(?i:by)\b)))"

_CHINESE_ROLE = "(?:报告|审核|诊断|签发|复核|书写|录入|记录|打字)"
_CHINESE_SIGNED_BY = rf"{_CHINESE_ROLE}(?:医[师生]|[人者员])(?:签名|签字)?"
_CHINESE_SIGNED_ON = rf"(?:{_CHINESE_ROLE}|打印)(?:日期|时间)"
_CHINESE_NAME = rf"(?:(?!{_CHINESE_SIGNED_BY}|{_CHINESE_SIGNED_ON})[{HAN}·]){{2,4}}"

_SIGNATURES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # "Signed by: Ann Lee, MD on 3/14/24". An electronic one may follow any text.
        rf"(?:{SENTENCE_START}|(?<=  )|(?= (?i:electronically)) )[* ]*(?P<label>{_SIGNED_BY})"
        rf"[ \t]*\n?(?P<name>{_NAME}|{_LOGIN})(?:[ ,(]+{_ROLE}\)?)?(?:{_REGISTRATION})?"
        rf"(?: \(\w+\))?(?:{_WHEN})?{_END}",
        # "Signed on 3/14/24", "D: 3/14/24".
        rf"{SENTENCE_START}(?P<label>{_SIGNED_ON}) ?:?{_WHEN}(?: by (?P<name>{_NAME}))?"
        rf"(?:{_TYPISTS_INITIALS})?{_END}",
        # A line that is only a doctor's name. In capitals, "DR LEE INFORMED" would pass for one.
        rf"^[ \t]*(?P<label>)(?=Dr\b|[^\n]{{3,60}} {_DEGREE})(?P<name>{_NAME})(?:,? {_ROLE})?"
        rf"(?:{_WHEN})?\.?[ \t]*$",
        # "已电话报告医生：" says who was told.
        rf"(?:^[ \u3000]*|(?<![已话])(?={_CHINESE_SIGNED_BY}[:：]))(?P<label>{_CHINESE_SIGNED_BY})"
        rf"[:： \u3000]+(?P<name>{_CHINESE_NAME})?"
        rf"(?:[ \u3000]*(?P<date>{DATE}))?[，,；;。]?(?=\s|$|{_CHINESE_ROLE}|打印)",
        rf"(?P<label>{_CHINESE_SIGNED_ON})[:：][ \u3000]*(?P<date>{DATE})?[，,；;。]?",
    )
]
_MOST_IN_A_LINE = 12
_IS_FINAL = re.compile(rf"{_FINAL_VERB}|signing|signature|attending|/e?s/|审核|签发|复核", re.I)
_IS_READING = re.compile(rf"{_READING_VERB}|radiologist|report$|report date|报告|诊断|^$", re.I)

_STOCK_LINES = (
    rf"{RULE}*end of (?:report|impression|document){RULE}*\.?$",
    rf"{RULE}{{3,}}$",
    rf"{_ROLE}$",
    r"narrative (?:&|and) impression$",
    r"thank you for (?:this|the|your)(?: kind)? referral\.?$",
    r"(?:this|the) (?:report|document|note)[^.\n]{0,60}(?:voice|speech)[ -]recognition[^.\n]*\.?",
    r"(?:this|the) (?:report|document) (?:has been|was|is) electronically \w+\.?$",
    r"I,? [^.\n]{0,40}reviewed [^.\n]{0,80}and (?:agree|concur) with (?:the|this)(?: [\w'’]+){0,2} "
    r"(?:report|findings|interpretation)(?: above| as written)?(?:\.|$)",
    r"(?:workstation|dictation|job|GMC)(?: (?:id|location|site|number|no\.?))?"
    r" ?[:#]? ?[\w-]*\d[\w-]*\.?$",
    r"[(（]?(?:注[:：])?[本此]报告单?[^。\n]{0,12}(?:仅供|参考|签[名字]|有效)[^。\n]*。?[)）]?",
)
_BOILERPLATE = re.compile(rf"{SENTENCE_START}(?:{'|'.join(_STOCK_LINES)})", re.I | re.MULTILINE)


@dataclass(frozen=True)
class SignedText:
    """A report or an addendum, with what its own signature lines said."""

    text: str
    signer: str = ""
    date: str = ""
    """As it was written."""


def without_signatures(text: str) -> SignedText:
    """Remove signature, dictation and letterhead lines, and return what they say.

    Whoever verified the report counts before whoever read it. Who dictated or typed it does not.
    """
    names: dict[int, str] = {}
    dates: dict[int, str] = {}

    def remove(found: re.Match[str]) -> str:
        if label_report(found[0], language_of(found[0])):
            return found[0]
        said = found.groupdict()
        label = said.get("label")
        if label is not None and (_IS_FINAL.search(label) or _IS_READING.search(label)):
            rank = int(bool(_IS_FINAL.search(label)))
            names.update({rank: said["name"].strip(" ,")} if said.get("name") else {})
            dates.update({rank: said["date"]} if said.get("date") else {})
        return "\n"

    for patterns in (_SIGNATURES, [_letterhead()]):
        for _ in range(_MOST_IN_A_LINE):  # Removing one puts the next at the start of a line.
            before = text
            for pattern in patterns:
                text = pattern.sub(remove, text)
            if text == before:
                break
    text = _BOILERPLATE.sub(remove, text)
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return SignedText(
        re.sub(r"\n{3,}", "\n\n", lines).strip(),
        names[max(names)] if names else "",
        dates[max(dates)] if dates else "",
    )


@cache
def _letterhead() -> re.Pattern[str]:
    """Return the pattern of a line such as "Patient: Ann Lee", which the images say too."""
    labels = "|".join(
        re.escape(heading)
        for phrasebook in (each.phrasebook for each in all_languages())
        for heading, section in phrasebook.headings.items()
        if section == "administrative" and not phrasebook.search("request_heading", heading)
    )
    label = rf"(?:{labels}) ?[:：]"
    return re.compile(
        rf"^[ \t\u3000]*{label}[ \t]*[^\n:：]{{0,50}}?(?:\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?)?"
        rf"(?=[ \t]*$|[ \t\u3000,，]+{label})[ \t\u3000,，]*",
        re.IGNORECASE | re.MULTILINE,
    )
