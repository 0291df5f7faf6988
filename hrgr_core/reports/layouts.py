"""Layouts: the headings under which a department or a reader writes the findings."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.headings import FEWEST_HEADINGS, MAX_TITLE_CHARACTERS, TITLE
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS
from hrgr_core.templates.library import ANATOMY_ORDER
from hrgr_core.translation import tr
from hrgr_resources import RESOURCES

_DATA = tomllib.loads((RESOURCES / "templates" / "layouts.toml").read_text(encoding="utf-8"))
GENERAL = "general"
"""The anatomy of a heading that takes whatever no other heading does."""
_MAX_NAME_CHARACTERS = 80


class LayoutError(HrgrError):
    """A layout that cannot be used, with the cause."""


@dataclass(frozen=True)
class Heading:
    """One line of a layout. Its fields are stored, so their names must stay."""

    title: str
    """Without its colon. It is empty in a prose layout that has default text."""
    anatomy: tuple[str, ...]
    """What is written under it, from `ANATOMY_ORDER`."""
    default: str = ""
    """What it says unless a finding says otherwise. It may hold fields."""

    @classmethod
    def titled(cls, title: str, default: str = "") -> "Heading":
        """Return a heading with tidy spacing, for the anatomy that its title names."""
        title = " ".join(title.split()).rstrip(":： ")
        return cls(title, anatomy_named(title), " ".join(default.split()))


@dataclass(frozen=True)
class Layout:
    """A way to lay out the findings. Its fields are stored, so their names must stay."""

    name: str
    headings: tuple[Heading, ...] = ()
    """There are none in plain prose."""
    language: str = "en"
    procedures: tuple[str, ...] = ()
    """Words of a procedure's description. A study that has any of them gets this layout."""

    @property
    def is_headed(self) -> bool:
        return any(heading.title for heading in self.headings)

    def heading(self, title: str) -> Heading:
        """Return the heading with this title, or else one for the anatomy that the title names."""
        own = (each for each in self.headings if each.title.casefold() == title.casefold())
        return next(own, None) or Heading.titled(title)

    def validate(self) -> None:
        """Raise `LayoutError` unless the layout can be written into a report and read back."""
        if not self.name.strip() or len(self.name) > _MAX_NAME_CHARACTERS:
            message = tr("A layout needs a name of at most {} characters.")
            raise LayoutError(message.format(_MAX_NAME_CHARACTERS))
        if sum(len(each.title + each.default) for each in self.headings) > MAX_SECTION_CHARACTERS:
            raise LayoutError(tr("The layout is longer than a report's findings may be."))
        if self.is_headed and len(self.headings) < FEWEST_HEADINGS:
            raise LayoutError(tr("A layout needs at least two headings, or none."))
        titles = [heading.title.casefold() for heading in self.headings]
        for heading in self.headings:
            if len(titles) > 1 and not re.fullmatch(TITLE, heading.title):
                message = tr("“{}” cannot be a heading. Use up to {} letters, without figures.")
                raise LayoutError(message.format(heading.title, MAX_TITLE_CHARACTERS))
            if titles.count(heading.title.casefold()) > 1:
                raise LayoutError(tr("The heading “{}” is there twice.").format(heading.title))
            if unknown := sorted(set(heading.anatomy) - set(ANATOMY_ORDER)):
                message = tr("There is no anatomy “{}”; choose from: {}.")
                raise LayoutError(message.format(unknown[0], ", ".join(ANATOMY_ORDER)))


PROSE = Layout("Prose")
"""The draft's own sentences in their own order. It suits every language."""


@cache
def stock_layouts(language: Language) -> tuple[Layout, Layout]:
    """Return the prose layout and the headed layout that ship with the app."""
    data = _DATA[language.code]
    headings = tuple(Heading.titled(*each) for each in data["headings"])
    return Layout(data["prose"], (), language.code), Layout(data["headed"], headings, language.code)


def spare_heading(language: Language) -> Heading:
    """Return the heading that is added for a sentence which fits under no other."""
    return Heading(_DATA[language.code]["other"], (GENERAL,))


@lru_cache(maxsize=1_000)
def anatomy_named(title: str) -> tuple[str, ...]:
    """Return the anatomy that a heading's title names, or `GENERAL` if it names none."""
    found = (
        anatomy
        for anatomy in ANATOMY_ORDER
        if re.search("|".join(_DATA["titles"][anatomy]), title, re.IGNORECASE)
    )
    return tuple(found) or (GENERAL,)
