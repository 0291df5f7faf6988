"""Whether sentences are grouped by meaning, on model-labelled pairs from the val reports."""

import argparse
import csv
import sys
from collections import Counter
from pathlib import Path

from benchmarks.figures import at_least, at_most, report
from benchmarks.sentence_pairs import val_sentences
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.languages import language

LABELS = Path(__file__).with_name("sentence_pairs.csv")
PRECISION, RECALL = 0.98, 0.80


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="the IU collection's folder")
    try:
        collection = read_collection(parser.parse_args().collection)
    except HrgrError as error:
        sys.exit(str(error))
    texts = {sentence.id: sentence.text for sentence in val_sentences(collection)}
    lines = LABELS.read_text(encoding="utf-8").splitlines()
    pairs = list(csv.DictReader(line for line in lines if not line.startswith("#")))
    if lost := sorted({pair[end] for pair in pairs for end in ("one", "other")} - texts.keys()):
        sys.exit(f"These sentences are no longer split as they were labelled: {', '.join(lost)}")

    read = language("en").parse
    labels = Counter(pair["label"] for pair in pairs)
    joined = Counter(
        pair["label"]
        for pair in pairs
        if read(texts[pair["one"]]).meaning == read(texts[pair["other"]]).meaning
    )
    precision, recall = joined["same"] / max(joined.total(), 1), joined["same"] / labels["same"]
    opposite, opposite_joined = (
        counts["opposite_negation"] + counts["opposite_side"] for counts in (labels, joined)
    )
    print(f"{len(pairs)} model-labelled pairs, {labels['same']} of them with one meaning")
    right = joined["same"]
    return report(
        [
            at_least("Precision", precision, PRECISION, note=f"{right} of {joined.total()}"),
            at_least("Recall", recall, RECALL, note=f"{right} of {labels['same']}"),
            at_most("Opposite negation or side joined", opposite_joined, 0, note=f"of {opposite}"),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
