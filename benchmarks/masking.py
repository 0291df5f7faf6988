"""How much of real reports is left once all but report language is masked."""

import argparse
import csv
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.figures import Figure, judged, observed, report
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.interop.deidentification.allowlist import MASK, Allowlist
from hrgr_core.io.text_files import read_text_file
from hrgr_core.nlp import labeller
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.languages import language

LEAST_KEPT = 0.99
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("iu", type=Path, help="the Indiana University collection")
    parser.add_argument("--split", default="test", choices=("train", "val", "test"))
    parser.add_argument("--chinese", type=Path, help="a table with a column of Chinese findings")
    arguments = parser.parse_args()
    try:
        studies = read_collection(arguments.iu).split(arguments.split)
        table = read_text_file(arguments.chinese) if arguments.chinese else ""
    except HrgrError as error:
        sys.exit(str(error))
    read = [f"{each.findings}\n{each.impression}" for each in studies]
    whole = [f"{s.indication}\n{s.comparison}\n{s.findings}\n{s.impression}" for s in studies]
    figures = [
        _kept(f"IU {arguments.split}: words kept, all sections", whole),
        _kept(f"IU {arguments.split}: words kept, findings and impression", read),
        _same_labels(f"IU {arguments.split}: reports whose labels stay the same", read),
    ]
    if chinese := [row["findings"] for row in csv.DictReader(table.splitlines(True))]:
        kept, words = count_kept(chinese)
        figures.append(observed("Chinese: characters and words kept", f"{kept / words:.2%}"))
    return report(figures)


def count_kept(texts: Sequence[str]) -> tuple[int, int]:
    """Returns how many words are kept, and of how many. The collection's own XXXX is no word."""
    allowlist, kept, words = Allowlist(), 0, 0
    for text in texts:
        hidden = {at for span in allowlist.masked_spans(text) for at in range(*span)}
        found = [match for match in _WORD.finditer(text) if match[0] != MASK]
        words += len(found)
        kept += sum(hidden.isdisjoint(range(*match.span())) for match in found)
    return kept, words


def _kept(name: str, texts: Sequence[str]) -> Figure:
    kept, words = count_kept(texts)
    share = kept / words
    return judged(name, f"{share:.2%}", f"> {LEAST_KEPT:.0%}", share > LEAST_KEPT, f"of {words:,}")


def _same_labels(name: str, texts: Sequence[str]) -> Figure:
    english, allowlist = language("en"), Allowlist()

    def labels(text: str) -> object:
        return labeller.label_report(text, english)

    same = sum(labels(text) == labels(allowlist.mask(text)) for text in texts)
    return observed(name, f"{same} of {len(texts)}")


if __name__ == "__main__":
    sys.exit(main())
