"""What mining finds in the IU training reports, and how fast mining and search are."""

import argparse
import os
import random
import string
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median

from PySide6.QtWidgets import QApplication

from benchmarks.figures import Figure, at_least, at_most, judged, observed, report
from hrgr_app.services.templates import Curation, MiningResult
from hrgr_app.ui.common.theme import apply_theme
from hrgr_app.ui.templates.library_tab import TemplateList
from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.english import English
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report_terms import ReportIndex
from hrgr_core.reports.template_suggestions import DEFAULT_THRESHOLD, suggest
from hrgr_core.reports.template_usage import template_stats
from hrgr_core.templates.library import TemplateLibrary, stock_templates
from hrgr_core.templates.mining import mine_groups

# The first wording of each group in the paper's Table 1, unstemmed, and its share of reports.
TABLE_1 = {
    "No pneumothorax or pleural effusion.": 0.1836,
    "The lungs are clear.": 0.2360,
    "No evidence of focal consolidation, pneumothorax, or pleural effusion.": 0.0655,
    "Cardiomediastinal silhouette is within normal limits.": 0.0512,
}
PAPERS_THRESHOLD, MOST_GROUPS, COVERAGE = 100, 200, 65
REPORTS, MINING_SECONDS, GROWTH = 3000, 5, 12
GROUPS, SEARCH_MS = 5000, 50


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="the IU collection's folder")
    try:
        collection = read_collection(parser.parse_args().collection)
    except HrgrError as error:
        sys.exit(str(error))
    train = [study.findings for study in collection.split("train") if study.findings]
    return report(chain(_groups(train, collection), _mining_speed(train), _search_speed()))


def _groups(train: Sequence[str], collection: Collection) -> Iterator[Figure]:
    english = English()
    groups = {group.meaning: group for group in mine_groups(train, english, DEFAULT_THRESHOLD)}
    for wording, papers_share in TABLE_1.items():
        group = groups.get(english.parse(wording).meaning)
        share, wordings = (group.frequency / len(train), len(group.wordings)) if group else (0, 0)
        note = f"{wordings} wordings; {papers_share:.1%} in the paper"
        yield judged(wording, f"{share:.1%}", "found", group is not None, note)
    frequent = sum(group.frequency >= PAPERS_THRESHOLD for group in groups.values())
    yield observed(f"Groups in {PAPERS_THRESHOLD} reports or more", frequent, note="paper: 28")
    yield at_most(f"Groups at the threshold of {DEFAULT_THRESHOLD}", len(groups), MOST_GROUPS)
    for split in ("val", "test"):
        sentences = (
            s for each in collection.split(split) for s in english.sentences(each.findings)
        )
        readings = [english.parse(english.normalise(sentence)) for sentence in sentences]
        fit = [reading for reading in readings if not (reading.redacted or reading.compares)]
        covered = sum(reading.meaning in groups for reading in fit)
        name, share = f"Sentences of {split} covered", 100 * covered / len(readings)
        note = (
            f"of {len(readings)}; {covered / len(fit):.1%} of the {len(fit)} "
            "with no XXXX or comparison"
        )
        if split == "test":
            yield at_least(name, share, COVERAGE, "%", note)
        else:
            yield observed(name, share, "%", note)


def _mining_speed(train: Sequence[str]) -> Iterator[Figure]:
    few, many = (_seconds_to_mine(_reports(train, count)) for count in (REPORTS, 10 * REPORTS))
    yield at_most(f"Mining {REPORTS:,} reports", few, MINING_SECONDS, "s")
    yield at_most("Mining ten times as many", many / few, GROWTH, "times", f"{many:.1f} s")


def _reports(train: Sequence[str], count: int) -> list[SourcedText]:
    """Repeat the reports. Sentences seen only once are varied, or all would be cached."""
    english, generator = English(), random.Random(0)
    split = [english.sentences(findings) for findings in train]
    seen = Counter(sentence for sentences in split for sentence in sentences)

    def varied(sentence: str) -> str:
        word = "".join(generator.choices(string.ascii_lowercase, k=7))
        return sentence if seen[sentence] > 1 else f"{sentence.rstrip('.')} {word}."

    chosen = islice(cycle(split), count)
    return [SourcedText.typed(english.join(map(varied, sentences))) for sentences in chosen]


def _seconds_to_mine(reports: Sequence[SourcedText]) -> float:
    """Time all that the page does with loaded reports, beginning with empty caches."""
    start, english = time.perf_counter(), English()
    library, survey = TemplateLibrary(stock_templates(english), english), ReportIndex(english)
    for study, findings in enumerate(reports):
        survey.add(study, findings, {})
    suggest(library, survey, DEFAULT_THRESHOLD, set())
    template_stats(library, survey)
    return time.perf_counter() - start


def _search_speed() -> Iterator[Figure]:
    """Time a search, from a key in the real search box to the painted list."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, english = QApplication([]), English()
    apply_theme(application)
    stock = stock_templates(english)
    templates = (
        replace(t, id=str(n), wording=f"{t.text} ({n})", variants=(f"{n}: {t.text}",) * 3)
        for n, t in enumerate(islice(cycle(stock), GROUPS))
    )
    library = TemplateLibrary(templates, english)
    groups = TemplateList()
    groups.resize(1100, 950)
    groups.show_result(
        MiningResult(Curation(library), 1, 0, template_stats(library, ReportIndex(english)), [])
    )
    groups.show()
    application.processEvents()
    times = []
    for query in ("pleural effusion", "the heart", "e 12"):
        for length in (*range(1, len(query) + 1), 0):
            start = time.perf_counter()
            groups.search.setText(query[:length])
            application.processEvents()
            times.append(1000 * (time.perf_counter() - start))
    note = f"of {len(times)}; median {median(times):.0f} ms"
    yield at_most(
        f"Slowest key of a search in {GROUPS:,} groups", max(times), SEARCH_MS, "ms", note
    )


if __name__ == "__main__":
    sys.exit(main())
