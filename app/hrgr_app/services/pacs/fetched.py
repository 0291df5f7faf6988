"""What a retrieval did. It is apart from `fetching`, which loads pynetdicom."""

from dataclasses import dataclass, field


@dataclass
class Fetched:
    studies: list[int] = field(default_factory=list)
    """The ids of those that are now here, whole or not."""
    problems: list[str] = field(default_factory=list)

    def report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
