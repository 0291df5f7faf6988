"""Messages that were stored in English with their fields filled, in the reader's language.

A workspace's history is shared by readers of several languages, so it is kept in one.
"""

import re
from functools import cache
from string import Formatter

from hrgr_core.names import anatomy_label, findings_in_words
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language
from hrgr_core.translation import SOURCE_LANGUAGE, interface_language, tr, translations

_FIELD = r"(“.*?”|.*?)"
_LATIN = re.compile("[A-Za-z]")
_LONGEST = 5000


def tr_stored(message: str) -> str:
    """For a text made as `mark("...").format(...)`. One that fits no entry comes back as it is."""
    if interface_language() == SOURCE_LANGUAGE or len(message) > _LONGEST:
        return message
    if (whole := tr(message)) != message:
        return whole
    readings = (
        _filled(source, [_field(each) for each in match.groups()])
        for source in _with_fields(interface_language())
        if all(part in message for part in _literals(source))
        and (match := _pattern(source).fullmatch(message))
    )
    # A field fits anything, so several entries may. The right one leaves the least English.
    return min(readings, key=lambda text: len(_LATIN.findall(text)), default=message)


def _field(value: str) -> str:
    if value.startswith("“"):  # Someone's own words.
        return value
    if (part := anatomy_label(value)) != value:
        return part
    findings = [_finding_keys().get(name.lower(), "") for name in value.split(", ")]
    return findings_in_words(findings) if all(findings) else tr_stored(value)


def _filled(source: str, values: list[str]) -> str:
    """The values are formatted already, so the translation's format specs are dropped."""
    names = [name for _, name, _, _ in Formatter().parse(source) if name is not None]
    by_name = {name or str(number): values[number] for number, name in enumerate(names)}
    text, number = "", 0
    for literal, name, _, _ in Formatter().parse(tr(source)):
        text += literal
        if name is not None:
            text += by_name[name or str(number)]
            number += 1
    return text


@cache
def _with_fields(spoken: str) -> list[str]:
    return [
        source
        for source in translations(spoken)
        if "{" in source and _LATIN.search("".join(_literals(source)))
    ]


@cache
def _literals(source: str) -> tuple[str, ...]:
    return tuple(literal for literal, *_ in Formatter().parse(source))


@cache
def _pattern(source: str) -> re.Pattern[str]:
    parts = (
        re.escape(literal) + ("" if name is None else _FIELD)
        for literal, name, _, _ in Formatter().parse(source)
    )
    return re.compile("".join(parts), re.DOTALL)


@cache
def _finding_keys() -> dict[str, str]:
    english = language(SOURCE_LANGUAGE)
    return {
        name.lower(): finding
        for finding in FINDINGS
        for name in (finding.replace("_", " "), english.finding_name(finding))
    }
