"""The catalogue of lines, tubes and devices, and the sentences that say where each one ends."""

import tomllib
from collections.abc import Mapping, Set
from dataclasses import dataclass

from hrgr_core.nlp.findings import Rule
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.lexicon import LEXICONS
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.statements import Assertion

_DATA = tomllib.loads((LEXICONS / "devices.toml").read_text(encoding="utf-8"))
DEVICE_SIDES = ("left", "right")


@dataclass(frozen=True, eq=False)
class Device:
    """A kind of line, tube or implanted device."""

    key: str
    rule: Rule
    names: Mapping[str, str]
    """By the language's code."""
    has_side: bool
    positions: tuple[str, ...]
    """The keys of the places where it can end, the usual ones first."""

    def name(self, language: Language, side: str | None = None) -> str:
        return with_side(self.names[language.code], side if self.has_side else None, language)

    def sentence(self, side: str | None, position: str, language: Language) -> str:
        """Return the sentence that says where the device ends."""
        if position not in self.positions or (self.has_side and side not in DEVICE_SIDES):
            raise ValueError(f"There is no {self.key} on side {side} at {position}.")
        wording: str = _DATA["positions"][position][language.code][1]
        return wording.format(device=self.name(language, side))


DEVICE_CATALOGUE = {
    key: Device(
        key, Rule.parse(each["rule"]), each["name"], "sides" in each, tuple(each["positions"])
    )
    for key, each in _DATA["devices"].items()
}


def device_named(concepts: Set[str]) -> Device | None:
    """Return the device that a statement's concepts name, if the catalogue has it."""
    return next((each for each in DEVICE_CATALOGUE.values() if each.rule.fits(concepts)), None)


def position_label(position: str, language: Language) -> str:
    label: str = _DATA["positions"][position][language.code][0]
    return label


def with_side(name: str, side: str | None, language: Language) -> str:
    """Return a name such as "left chest tube"."""
    return _DATA["sides"][side][language.code].format(name=name) if side else name


def is_misplaced(parsed: ParsedSentence) -> bool:
    """Return whether a sentence says or suspects that a device lies where it should not."""
    return any(
        each.status != Assertion.ABSENT and "malpositioned" in each.concepts
        for each in parsed.statements
    )
