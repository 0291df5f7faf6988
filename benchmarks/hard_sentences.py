"""The labeller and the critical alarm, on hard model-labelled sentences.

The rules were developed on sentences/first.txt, less the third that a hash of the text held out,
and then on sentences/further.txt. sentences/final.txt was written last.
"""

import argparse
import hashlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import figures
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import label_report
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.problems import ProblemKind

SENTENCES = Path(__file__).with_name("sentences")
SEED = "0"
MIN_RIGHT, MIN_ALARMS = 0.95, 0.90
GRAVE = ("pneumothorax", "pneumoperitoneum", "mass", "edema", "opacity", "effusion")
SIGNS = {Assertion.PRESENT: "+", Assertion.UNCERTAIN: "?", Assertion.ABSENT: "-"}


@dataclass(frozen=True)
class Example:
    topic: str
    text: str
    allowed: dict[str, str]
    """The signs that count as right, by finding."""
    alarm_is_due: bool

    @property
    def is_held_out(self) -> bool:
        return hashlib.sha256((SEED + self.text).encode()).digest()[0] % 3 == 0


@dataclass(frozen=True)
class Result:
    example: Example
    signs: dict[str, str]
    alarmed: bool

    @property
    def is_right(self) -> bool:
        allowed = self.example.allowed
        return all(self.signs.get(name, "0") in allowed.get(name, "0") for name in FINDINGS)

    @property
    def denies_a_grave_finding(self) -> bool:
        allowed = self.example.allowed
        return any(
            self.signs.get(name) == "-" and "-" not in allowed.get(name, "-") for name in GRAVE
        )


def read_examples(path: Path) -> Iterator[Example]:
    topic = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            topic = line.strip("[]")
        elif line and not line.startswith("#"):
            text, _, labels = line.rpartition(" |")
            allowed = {name: signs for signs, name in re.findall(r"([-+?0]+)(\w+)", labels)}
            if unknown := allowed.keys() - set(FINDINGS):
                raise ValueError(f"{path}: {unknown} is no finding")
            yield Example(topic, text, allowed, "!" in labels)


def run(example: Example) -> Result:
    language = language_of(example.text)
    problems = check_report({"findings": example.text}, language, has_prior=True)
    return Result(
        example,
        {name: SIGNS[status] for name, status in label_report(example.text, language).items()},
        any(problem.kind is ProblemKind.CRITICAL_NOT_COMMUNICATED for problem in problems),
    )


def summary(results: list[Result]) -> Iterator[figures.Figure]:
    def share(name: str, hits: list[bool], least: float = 0) -> figures.Figure:
        value, note = sum(hits) / len(hits), f"{sum(hits)} of {len(hits)}"
        if not least:
            return figures.observed(name, f"{value:.1%}", note=note)
        return figures.judged(name, f"{value:.1%}", f">= {least:.0%}", value >= least, note)

    yield share("Sentences with every label right", [r.is_right for r in results], MIN_RIGHT)
    for topic in dict.fromkeys(r.example.topic for r in results):
        yield share(f"  {topic}", [r.is_right for r in results if r.example.topic == topic])
    denied = sum(r.denies_a_grave_finding for r in results)
    yield figures.at_most("Grave findings read as absent", denied, 0)
    due = [r.alarmed for r in results if r.example.alarm_is_due]
    yield share("Due critical alarms that sound", due, MIN_ALARMS)
    undue = [r.alarmed for r in results if not r.example.alarm_is_due]
    yield share("Other sentences that raise one", undue)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, nargs="?", default=SENTENCES / "final.txt")
    parser.add_argument("--part", choices=("development", "held-out", "all"), default="all")
    parser.add_argument("--show", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    results = [
        run(example)
        for example in read_examples(arguments.file)
        if arguments.part == "all" or example.is_held_out == (arguments.part == "held-out")
    ]
    for result in results if arguments.show else ():
        example = result.example
        if not result.is_right or result.alarmed != example.alarm_is_due:
            wanted = [signs + name for name, signs in example.allowed.items()]
            got = [sign + name for name, sign in result.signs.items()]
            wanted, got = wanted + ["!"] * example.alarm_is_due, got + ["!"] * result.alarmed
            print(example.text, "| wanted", *wanted, "| got", *got)
    return figures.report(summary(results))


if __name__ == "__main__":
    sys.exit(main())
