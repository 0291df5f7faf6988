"""A DICOM person name in its parts, for formats that arrange them differently."""

from dataclasses import dataclass
from enum import StrEnum

from hrgr_core.imaging.dicom.text import display_name


class Representation(StrEnum):
    """In DICOM's order, with HL7's letters."""

    ALPHABETIC = "A"
    IDEOGRAPHIC = "I"
    PHONETIC = "P"


@dataclass(frozen=True)
class Name:
    representation: Representation
    text: str
    family: str
    given: str = ""
    middle: str = ""
    prefix: str = ""
    suffix: str = ""


def name_groups(person_name: str) -> list[Name]:
    """Those that are filled: `=王^小东` has only an ideographic one."""
    return [
        Name(representation, display_name(group), *map(str.strip, group.split("^")[:5]))
        for representation, group in zip(Representation, person_name.split("="), strict=False)
        if group.strip("^ ")
    ]
