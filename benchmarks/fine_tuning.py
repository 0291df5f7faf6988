"""Fine-tunes the starter on IU reporting styles, through the `hrgr` command. Linux or macOS.

    python -m benchmarks.fine_tuning IU_XRAY_FOLDER --work DIR [PART...]

Three styles stand in for three radiologists. Sites sign train reports only, without the sentences
that hold a redaction.
"""

import argparse
import random
import re
import shutil
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from benchmarks.figures import Figure, at_most, judged, observed, report
from benchmarks.iu_site import Site
from benchmarks.line_chart import line_chart
from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation.findings import FindingStatistics
from hrgr_core.evaluation.text import TextStatistics
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import language
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.problems import ProblemKind
from hrgr_core.translation import Message

STYLES = (
    "the mediastinum is unremarkable",
    "heart size and pulmonary vascularity appear within normal limits",
    "heart and mediastinum normal",
)
ENGLISH = language("en")
MAX_EDITS, MAX_F1_CHANGE, MAX_GIGABYTES = 0.45, 0.03, 3
MAX_SECONDS = {50: 60, 500: 300}


class Bench:
    def __init__(self, iu: Collection, work: Path, styles: Sequence[str], split: str) -> None:
        self._work, self._styles, self._splits = work, styles, {"val", split}
        self._scored = [s for s in iu.split(split) if ENGLISH.sentences(s.findings)]
        self._reported = [s for s in map(without_redactions, iu.studies) if s.findings and s.images]
        self._train = [study for study in self._reported if study.split == "train"]
        random.Random(0).shuffle(self._train)
        self._edits: dict[tuple[str, int], float] = {}

    def styles(self) -> Iterator[Figure]:
        for style in self._styles:
            site = self._site(f"{style} 50", of_style(style, self._train)[:50])
            run = site.fine_tune()
            site.activate(run)
            self._edits[style, 50] = self._word_edits(site, style)
            yield observed(f"“{style}”: edits a word", self._edits[style, 50])
            yield judged(
                "  Verdict",
                run.verdict,
                "better",
                run.verdict == "better",
                str(Message.decode(run.reason)),
            )
            yield self._findings_kept(site)
        mean = statistics.mean(self._edits[style, 50] for style in self._styles)
        yield at_most("Edits a word, mean of the styles", mean, MAX_EDITS)

    def curve(self) -> Iterator[Figure]:
        counts = (0, 10, 25, 50)
        for style, count in ((s, n) for s in self._styles for n in counts):
            if (style, count) not in self._edits:
                site = self._site(f"{style} {count}", of_style(style, self._train)[:count])
                if count:
                    site.activate(site.fine_tune())
                self._edits[style, count] = self._word_edits(site, style)
            yield observed(f"“{style}”, {count} reports: edits a word", self._edits[style, count])
        lines = {f"“{s}”": [(n, self._edits[s, n]) for n in counts] for s in self._styles}
        chart = line_chart(lines, "Signed reports", "Word edits per word")
        (self._work / "word-edits.svg").write_text(chart, encoding="utf-8")

    def rounds(self) -> Iterator[Figure]:
        """Fine-tune in rounds, each on 50 more reports and from the last round's candidate."""
        site = self._site("rounds", ())
        for start in range(0, 500, 50):
            site.sign(self._train[start : start + 50])
            site.activate(run := site.fine_tune())
            yield observed(
                f"Round with {start + 50} reports",
                run.verdict,
                note=str(Message.decode(run.reason)),
            )
        yield self._findings_kept(site)

    def speed(self) -> Iterator[Figure]:
        for count, limit in MAX_SECONDS.items():
            site = self._site(f"speed {count}", self._train[:count])
            site.draft(self._train[:count])  # Caches the features, as reading the studies does.
            run = site.fine_tune()
            yield at_most(f"Fine-tuning on {count} reports, on the CPU", run.seconds, limit, "s")
            yield at_most("  Peak memory", run.peak_bytes / 1e9, MAX_GIGABYTES, "GB")

    def _site(self, name: str, signed: Sequence[CollectionStudy]) -> Site:
        folder = self._work / "sites" / name.replace(" ", "-")
        shutil.rmtree(folder, ignore_errors=True)
        site = Site(folder, self._work)
        if signed:
            site.sign(signed)
        return site

    def _word_edits(self, site: Site, style: str) -> float:
        studies = of_style(style, [s for s in self._reported if s.split in self._splits])
        drafts = [ENGLISH.scored_tokens(text) for text in site.draft(studies, "style")]
        signed = [ENGLISH.scored_tokens(study.findings) for study in studies]
        return TextStatistics(drafts, signed).scores()["word_edits"]

    @cached_property
    def _starter_f1(self) -> float:
        return self._finding_f1(self._site("starter", ()).draft(self._scored, "whole"))

    def _finding_f1(self, texts: Sequence[str]) -> float:
        stated = [stated_findings(text, ENGLISH) for text in texts]
        truth = [study.coded_findings or frozenset() for study in self._scored]
        return FindingStatistics(stated, truth, FINDINGS).scores()["finding_f1"]

    def _findings_kept(self, site: Site) -> Figure:
        texts = site.draft(self._scored, "whole")
        change, faulty = self._finding_f1(texts) - self._starter_f1, sum(map(is_faulty, texts))
        name, target = "  Change in finding F1; faulty drafts", f">= -{MAX_F1_CHANGE}; 0"
        is_met = change >= -MAX_F1_CHANGE and not faulty
        return judged(name, f"{change:+.3f}; {faulty}", target, is_met)


def of_style(style: str, studies: Sequence[CollectionStudy]) -> list[CollectionStudy]:
    return [s for s in studies if style in " ".join(re.findall(r"\w+", s.findings.lower()))]


def without_redactions(study: CollectionStudy) -> CollectionStudy:
    kept = (sentence for sentence in ENGLISH.sentences(study.findings) if "XXXX" not in sentence)
    return replace(study, findings=ENGLISH.join(kept))


def is_faulty(text: str) -> bool:
    """Return whether a draft contradicts itself, compares, or holds a redaction."""
    problems = check_report({"findings": text}, ENGLISH, has_prior=True)
    parses = map(ENGLISH.parse, ENGLISH.sentences(text))
    return any(problem.kind == ProblemKind.CONTRADICTION for problem in problems) or any(
        parsed.compares or parsed.redacted for parsed in parses
    )


def main() -> int:
    parts = ("styles", "curve", "rounds", "speed")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--work", type=Path, required=True, help="for features and workspaces")
    parser.add_argument("--style", action="append", help="a phrase, in place of the three")
    parser.add_argument("--split", default="test", help="`val` keeps the test split unseen")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")
    iu = read_collection(options.collection)
    bench = Bench(iu, options.work, options.style or STYLES, options.split)
    return report(figure for part in options.parts or parts for figure in getattr(bench, part)())


if __name__ == "__main__":
    sys.exit(main())
