"""Layouts: the headings under which a department or a reader writes the findings."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.headings import FEWEST_HEADINGS, MAX_TITLE_CHARACTERS, TITLE
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS
from hrgr_core.templates.library import ANATOMY_ORDER
from hrgr_core.translation import mark, tr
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


PROSE = Layout(mark("Prose"))
"""The draft's own sentences in their own order. It suits every language."""
_HEADED = mark("Headed")
STOCK_NAMES = (PROSE.name, _HEADED)


@dataclass(frozen=True)
class LayoutSet:
    """The layouts of the department or of one reader. Its fields are stored."""

    layouts: tuple[Layout, ...] = ()
    in_use: str = ""
    """The name of the usual layout. A reader who has named none follows the department."""

    def get(self, name: str) -> Layout | None:
        return next((each for each in self.layouts if _is_named(each, name)), None)

    def named(self, name: str, language: Language) -> Layout:
        """Return one of these layouts or a stock one, or raise an error that lists them."""
        every = (*stock_layouts(language), *self.layouts)
        if found := next((each for each in every if _is_named(each, name)), None):
            return found
        message = tr("There is no layout “{}”; choose from: {}.")
        raise LayoutError(message.format(name, ", ".join(each.name for each in every)))

    def saving(self, layout: Layout, in_place_of: str = "") -> "LayoutSet":
        """Return the set with a new layout, or with it in place of the one that is named."""
        layout.validate()
        old = self.get(in_place_of)
        is_taken = self.get(layout.name) not in (None, old)
        if is_taken or layout.name.casefold() in map(str.casefold, STOCK_NAMES):
            raise LayoutError(tr("Another layout is called “{}”.").format(layout.name))
        if old is None:
            return replace(self, layouts=(*self.layouts, layout))
        layouts = tuple(layout if each is old else each for each in self.layouts)
        return LayoutSet(layouts, layout.name if _is_named(old, self.in_use) else self.in_use)

    def without(self, name: str) -> "LayoutSet":
        """Return the set without a layout. If that was in use, none is."""
        layouts = tuple(each for each in self.layouts if not _is_named(each, name))
        return LayoutSet(layouts, "" if self.in_use == name else self.in_use)

    def using(self, name: str) -> "LayoutSet":
        """Return the set with another usual layout."""
        return replace(self, in_use=name)


def choose_layout(sets: Sequence[LayoutSet], procedure: str, language: Language) -> Layout:
    """Return the layout for a study. `sets` are the reader's, if any, and then the department's.

    A layout for the study's procedure goes before the usual one, and the longest match wins.
    """
    for own in sets:
        matches = [
            (len(words), layout)
            for layout in own.layouts
            for words in layout.procedures
            if layout.language == language.code and _has_words(procedure, words)
        ]
        if matches:
            return max(matches, key=lambda match: match[0])[1]
    prose, headed = stock_layouts(language)
    for index, own in enumerate(sets):
        every = (prose, headed, *(layout for each in sets[index:] for layout in each.layouts))
        if layout := next((each for each in every if _is_named(each, own.in_use)), None):
            stock = headed if layout.is_headed else prose
            return layout if layout.language == language.code else stock
    return prose


def split_list(text: str) -> tuple[str, ...]:
    """Return the items of a list that is written with commas."""
    items = (" ".join(item.split()) for item in re.split("[,;，、；]", text))
    return tuple(dict.fromkeys(filter(None, items)))


@cache
def stock_layouts(language: Language) -> tuple[Layout, Layout]:
    """Return the prose layout and the headed layout that ship with the app."""
    headings = tuple(Heading.titled(*each) for each in _DATA[language.code]["headings"])
    return replace(PROSE, language=language.code), Layout(_HEADED, headings, language.code)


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


def _is_named(layout: Layout, name: str) -> bool:
    return layout.name.casefold() == " ".join(name.split()).casefold()


def _has_words(description: str, words: str) -> bool:
    """Return whether a description has the words whole: "AP" is not in "radiograph"."""
    spaced = " ".join(description.replace("_", " ").split())
    return bool(re.search(rf"(?<![a-z\d]){re.escape(words)}(?![a-z\d])", spaced, re.IGNORECASE))
