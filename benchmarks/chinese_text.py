"""Splitting, tokens and template mining on real Chinese findings."""

import argparse
import csv
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.figures import Figure, at_most, judged, observed, report
from hrgr_core.errors import HrgrError
from hrgr_core.io.text_files import read_text_file
from hrgr_core.nlp.languages import language
from hrgr_core.nlp.mentions import Meaning
from hrgr_core.reports.template_suggestions import DEFAULT_THRESHOLD
from hrgr_core.templates.mining import SentenceGroup, mine_groups

CHINESE = language("zh")
MINED_SHARE = 0.7


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ultrasound-findings.csv and cov-ctr/")
    folder = parser.parse_args().folder
    try:
        ultrasound = findings_in(folder / "ultrasound-findings.csv")
        ct = findings_in(folder / "cov-ctr" / "reports.csv")
    except HrgrError as error:
        sys.exit(str(error))
    return report(
        replace(figure, name=f"{name}: {figure.name}")
        for name, reports in (("Ultrasound", ultrasound), ("COV-CTR", ct))
        for figure in (_round_trip(reports), *_mining(reports))
    )


def findings_in(path: Path) -> list[str]:
    return [row["findings"] for row in csv.DictReader(read_text_file(path).splitlines(True))]


def comes_back(report: str) -> bool:
    """Return whether the text survives tokenising. A unit's closing mark is put back first."""
    rebuilt = []
    for unit in CHINESE.units(report):
        tokens = CHINESE.tokenise(unit)
        if CHINESE.detokenise(tokens).replace(" ", "") != CHINESE.normalise(unit).replace(" ", ""):
            return False
        rebuilt.append("".join(tokens) + unit[len(unit.rstrip("。；，、;,. ")) :])
    joined = CHINESE.join(CHINESE.sentences(report)), CHINESE.join(rebuilt)
    return all(text.split() and "".join(text.split()) == "".join(report.split()) for text in joined)


def _round_trip(reports: Sequence[str]) -> Figure:
    whole = sum(map(comes_back, reports))
    name = "reports split, tokenised and joined again"
    return judged(name, f"{whole} of {len(reports)}", "all", whole == len(reports))


def _mining(reports: Sequence[str]) -> Iterator[Figure]:
    shuffled = random.Random(0).sample(reports, len(reports))
    cut = round(MINED_SHARE * len(reports))
    mined, rest = shuffled[:cut], shuffled[cut:]
    every_group = mine_groups(mined, CHINESE, min_frequency=1)
    meanings = {group.meaning for group in every_group if group.frequency >= DEFAULT_THRESHOLD}
    units = [CHINESE.normalise(unit) for report in rest for unit in CHINESE.units(report)]
    covered = [unit for unit in units if CHINESE.parse(unit).meaning in meanings]
    note = f"{len(meanings)} templates from {cut} reports, on the other {len(rest)}"
    yield observed("units covered", 100 * len(covered) / len(units), "%", note)
    yield observed("characters covered", 100 * sum(map(len, covered)) / sum(map(len, units)), "%")
    yield observed(
        "characters that whole sentences cover", 100 * _sentence_coverage(mined, rest), "%"
    )
    several = [group for group in every_group if len(group.wordings) > 1]
    for name, is_joined in (("左 with 右", _joins_sides), ("可见 with 未见", _joins_negation)):
        count, note = sum(map(is_joined, several)), f"of {len(several)} with several wordings"
        yield at_most(f"groups that join {name}", count, 0, note=note)


def _sentence_coverage(mined: Sequence[str], rest: Sequence[str]) -> float:
    frequency: Counter[Meaning] = Counter()
    for findings in mined:
        readings = (CHINESE.parse(CHINESE.normalise(each)) for each in CHINESE.sentences(findings))
        frequency.update({reading.meaning for reading in readings if not reading.compares})
    sentences = [CHINESE.normalise(each) for report in rest for each in CHINESE.sentences(report)]
    covered = (s for s in sentences if frequency[CHINESE.parse(s).meaning] >= DEFAULT_THRESHOLD)
    return sum(map(len, covered)) / sum(map(len, sentences))


# These two look at the characters alone, not at how the labeller reads them.
def _joins_sides(group: SentenceGroup) -> bool:
    return _differ(group, lambda wording: ("左" in wording, "右" in wording))


def _joins_negation(group: SentenceGroup) -> bool:
    """A wording that sees something, with one that does not see it."""
    seen, unseen = (
        [set(re.findall(rf"{verb}(?:明显|明确)?(\w+)", wording)) for wording, _ in group.wordings]
        for verb in ("可见", "未见")
    )
    is_opposed = any(
        (seen[a] & unseen[b]) - unseen[a] for a in range(len(seen)) for b in range(len(seen))
    )
    return is_opposed or _differ(group, lambda wording: bool(re.search("未|无|不伴", wording)))


def _differ(group: SentenceGroup, feature: Callable[[str], object]) -> bool:
    return len({feature(wording) for wording, _ in group.wordings}) > 1


if __name__ == "__main__":
    sys.exit(main())
