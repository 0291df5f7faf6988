"""What a report asserts, filed so that a denial need not be held against all of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import Generic, TypeVar

from hrgr_core.reports.problems import Sentence

_Claim = TypeVar("_Claim")
_Finding = TypeVar("_Finding", bound=str | None)


class Claims(Generic[_Claim]):
    def __init__(self, claims: Iterable[tuple[_Claim, Set[str]]]) -> None:
        """Each with its concepts, in the report's order."""
        self._all: list[_Claim] = []
        self._by_concept: dict[str, list[_Claim]] = defaultdict(list)
        for claim, concepts in claims:
            self._all.append(claim)
            for concept in concepts:
                self._by_concept[concept].append(claim)

    def holding(self, concepts: Set[str]) -> Sequence[_Claim]:
        """All that hold every one of the concepts, and perhaps others."""
        return min((self._by_concept[concept] for concept in concepts), key=len, default=self._all)


def first_sources(clashes: Iterable[tuple[_Finding, Sentence]]) -> dict[_Finding, list[Sentence]]:
    """The first two sentences for each finding, since one of them may be the denial's own."""
    sources: dict[_Finding, list[Sentence]] = {}
    for finding, source in clashes:
        known = sources.setdefault(finding, [])
        if len(known) < 2 and not (known and known[0] is source):
            known.append(source)
    return sources
