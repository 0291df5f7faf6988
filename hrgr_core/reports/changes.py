"""What a `ReportDocument` tells its observers: its state, and what each operation changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, Flag, auto

from hrgr_core.reports.editing import Edit
from hrgr_core.reports.problems import Place, Problem
from hrgr_core.reports.report import Section


class State(Enum):
    """Whether a report can be edited, and if not, why."""

    EMPTY = auto()
    """No report has been loaded."""
    EDITABLE = auto()
    SIGNING = auto()
    """It is being stored as signed, preliminary or parked, or its addendum is being signed."""
    CLOSING = auto()
    """It is being saved, so that another can be loaded."""
    LEASED = auto()
    """Another window has the study open, or this one's user has no role that writes reports."""
    SUPERSEDED = auto()
    """Someone else has changed the stored report, so this text can never be saved."""
    SIGNED = auto()
    """Only an addendum can be written."""
    REMOVED = auto()
    """The study has been removed."""


class Aspect(Flag):
    """What can change about a document beside its text."""

    NOTHING = 0
    REPORT = auto()
    """Another report was loaded, so anything may differ."""
    STATE = auto()
    LANGUAGE = auto()
    DRAFT = auto()
    """The draft in use, or the draft on offer."""
    TICKS = auto()


@dataclass(frozen=True)
class Change:
    """What an operation did. It is false if the document stayed as it was."""

    edits: Mapping[Section, Sequence[Edit]] = field(default_factory=dict)
    """The edits to each section, which are to be undone as one step."""
    joins_last: bool = False
    """Whether they are to be undone together with the step before."""
    filled: Collection[Section] = ()
    """The sections that the app filled anew. Undo must not reach their earlier text."""
    aspects: Aspect = Aspect.NOTHING
    needs_saving: bool = False
    """Whether the report is to be saved. A draft that nobody has touched is not."""
    selection: Place | None = None
    """Where the radiologist will want to go on."""
    remarks: Sequence[str] = ()
    """What the operation could not do, in words for the radiologist."""
    problems: Sequence[Problem] = ()
    """What the operation's checks found."""

    def __bool__(self) -> bool:
        return bool(self.edits or self.filled or self.aspects or self.needs_saving)

    def touches(self, *sections: Section) -> bool:
        """Return whether the text of any of these sections may have changed."""
        return any(each in self.edits or each in self.filled for each in sections)
