"""Times the incremental CIDEr rewards of a batch against pycocoevalcap on every prefix.

    python -m benchmarks.reward_speed IU_XRAY_FOLDER

The drafts are other patients' reports. Both sides get the training corpus's document frequencies
ready made, and must give the same rewards. pycocoevalcap gets all the prefixes of the batch in one
call, already joined into strings. Training prepares each reference once, so the target is judged
without that step; the figure with it is shown too.
"""

import argparse
import math
import random
import re
import sys
import timeit
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
from pycocoevalcap.cider.cider_scorer import CiderScorer

from benchmarks.figures import Figure, at_least, report
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.text import CiderReference
from hrgr_core.nlp.ngrams import DocumentFrequencies

BATCH = 16
TARGET = 20

Pieces = list[list[str]]


class CorpusScorer(CiderScorer):  # type: ignore[misc]
    """pycocoevalcap's scorer, kept from taking its frequencies from the batch."""

    def __init__(self, frequencies: DocumentFrequencies) -> None:
        super().__init__()
        self.document_frequency = defaultdict(int, frequencies.counts)
        self._log_documents = math.log(frequencies.documents)

    @property
    def ref_len(self) -> float:
        return self._log_documents

    @ref_len.setter
    def ref_len(self, log_batch_size: float) -> None:
        """Ignores the batch's size."""

    def score(self, pairs: list[tuple[str, str]]) -> list[float]:
        self.ctest: list[object] = []
        self.crefs: list[object] = []
        for draft, reference in pairs:
            self.cook_append(draft, [reference])
        return list(self.compute_cider())


def sentences(text: str) -> Pieces:
    words = (re.findall(r"\w+", part) for part in re.split(r"\.(?!\d)", text.lower()))
    return [[*sentence, "."] for sentence in words if sentence]


def milliseconds(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=15))


def compare(name: str, drafts: list[Pieces], true: Pieces, corpus: DocumentFrequencies) -> Figure:
    scorer = CorpusScorer(corpus)
    prefixes = [
        (" ".join(prefix), " ".join(tokens))
        for draft, tokens in zip(drafts, true, strict=True)
        for prefix in accumulate(draft)
    ]
    references = [CiderReference(tokens, corpus) for tokens in true]

    def rewards() -> list[list[float]]:
        return [r.deltas(draft) for r, draft in zip(references, drafts, strict=True)]

    totals = [total for deltas in rewards() for total in accumulate(deltas)]
    np.testing.assert_allclose(totals, scorer.score(prefixes), atol=1e-9)

    theirs, ours = milliseconds(lambda: scorer.score(prefixes)), milliseconds(rewards)
    preparing = milliseconds(lambda: [CiderReference(tokens, corpus) for tokens in true])
    note = (
        f"{len(prefixes)} in {ours:.2f} ms against {theirs:.1f} ms; "
        f"{theirs / (ours + preparing):.0f} times with preparing the references"
    )
    return at_least(
        f"{name} rewards, faster than pycocoevalcap", theirs / ours, TARGET, "times", note
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path, help="the IU collection's folder")
    try:
        studies = read_collection(parser.parse_args().collection).split("train")
    except HrgrError as error:
        sys.exit(str(error))
    reports = [each for study in studies if (each := sentences(study.findings))]
    corpus = DocumentFrequencies.from_corpus(list(chain(*each)) for each in reports)
    chosen = random.Random(0).sample(reports, 2 * BATCH)
    drafts, true = chosen[:BATCH], [list(chain(*each)) for each in chosen[BATCH:]]
    words = [[[word] for word in chain(*draft)] for draft in drafts]
    return report([compare("Sentence", drafts, true, corpus), compare("Word", words, true, corpus)])


if __name__ == "__main__":
    sys.exit(main())
