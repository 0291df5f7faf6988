"""Three readers' styles in one workspace, through the `hrgr` command. Linux or macOS.

    python -m benchmarks.own_wording IU_XRAY_FOLDER --work DIR [readers] [rounds]

The readers are the three IU styles of `benchmarks.fine_tuning`. They sign train reports, and the
val and test studies of their style are drafted.
"""

import argparse
import csv
import json
import random
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.figures import Figure, at_most, observed, report
from benchmarks.fine_tuning import ENGLISH, STYLES, is_faulty, of_style, without_redactions
from benchmarks.iu_site import Site
from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation.text import TextStatistics
from hrgr_core.nlp.labeller import stated_findings

READERS = dict(zip(("Reader Ash", "Reader Birch", "Reader Cedar"), STYLES, strict=True))
REPORTS, MAX_EDITS = 20, 0.35
ROUND_REPORTS = 70
"""How many each reader has signed after the last round: all that the rarest style has."""


class Bench:
    def __init__(self, iu: Collection, work: Path, rounds: int) -> None:
        self._work, self._rounds = work.resolve(), rounds
        reported = [s for s in map(without_redactions, iu.studies) if s.findings and s.images]
        train = [study for study in reported if study.split == "train"]
        random.Random(0).shuffle(train)
        unseen = [study for study in reported if study.split != "train"]
        self._signed = {name: of_style(style, train) for name, style in READERS.items()}
        self._unseen = {name: of_style(style, unseen) for name, style in READERS.items()}

    def readers(self) -> Iterator[Figure]:
        site = self._site("readers")
        self._sign(site, 0, REPORTS)
        every = [study for own in self._unseen.values() for study in own]
        plain, changed, faulty = self._draft(site, every), 0, 0
        for name, studies in self._unseen.items():
            own = self._draft(site, studies, "--reader", name)
            title = f"“{READERS[name]}”: edits a word"
            yield at_most(title, _edits(own, studies), MAX_EDITS)
            note = f"{len(studies)} studies"
            yield observed("  In the model's wording", _edits(plain, studies), note=note)
            yield observed("  Of the test split", _edits(own, _tested(studies)))
            normal = [s for s in studies if not stated_findings(s.findings, ENGLISH)]
            yield observed(
                "  Of normal reports", _edits(own, normal), note=f"{len(normal)} studies"
            )
            changed += sum(_stated(own[s.id]) != _stated(plain[s.id]) for s in studies)
            faulty += sum(map(is_faulty, own.values()))
        yield at_most("Drafts whose findings changed", changed, 0)
        yield at_most("Drafts that contradict themselves or compare", faulty, 0)

    def rounds(self) -> Iterator[Figure]:
        """Fine-tune as the three sign more, and activate each model that is better."""
        site, verdicts = self._site("mixed-rounds"), Counter[str]()
        step = ROUND_REPORTS // self._rounds
        for start in range(0, step * self._rounds, step):
            self._sign(site, start, start + step)
            run = site.fine_tune()
            verdicts[run.verdict] += 1
            if run.verdict == "better":
                site.activate(run)
            yield observed(f"Round with {start + step} reports each", run.verdict, note=run.reason)
        yield at_most("Rounds that were worse", verdicts["worse"], 0)

    def _site(self, name: str) -> Site:
        shutil.rmtree(folder := self._work / "sites" / name, ignore_errors=True)
        return Site(folder, self._work)

    def _sign(self, site: Site, start: int, stop: int) -> None:
        rows = [(study, name) for name, own in self._signed.items() for study in own[start:stop]]
        site.hrgr("import", self._table(rows))

    def _draft(
        self, site: Site, studies: Sequence[CollectionStudy], *options: str
    ) -> dict[str, str]:
        table = self._table([(study, "") for study in studies])
        output, _ = site.hrgr("draft", table, "--json", "--cache", self._work, *options)
        return {each["study"]: each["findings"] for each in map(json.loads, output.splitlines())}

    def _table(self, rows: Sequence[tuple[CollectionStudy, str]]) -> Path:
        with (path := self._work / "readers.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["study", "patient", "images", "findings", "signer"])
            for study, signer in rows:
                images = ";".join(str(image.path.resolve()) for image in study.images)
                table.writerow([study.id, study.patient, images, study.findings, signer])
        return path


def _tested(studies: Sequence[CollectionStudy]) -> list[CollectionStudy]:
    return [study for study in studies if study.split == "test"]


def _stated(text: str) -> frozenset[str]:
    return stated_findings(text, ENGLISH)


def _edits(drafts: dict[str, str], studies: Sequence[CollectionStudy]) -> float:
    drafted = [ENGLISH.scored_tokens(drafts[study.id]) for study in studies]
    signed = [ENGLISH.scored_tokens(study.findings) for study in studies]
    return TextStatistics(drafted, signed).scores()["word_edits"]


def main() -> int:
    parts = ("readers", "rounds")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--work", type=Path, required=True, help="for features and workspaces")
    parser.add_argument("--rounds", type=int, choices=range(1, 11), default=10)
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")
    bench = Bench(read_collection(options.collection), options.work, options.rounds)
    return report(figure for part in options.parts or parts for figure in getattr(bench, part)())


if __name__ == "__main__":
    sys.exit(main())
