"""Pairs of look-alike sentences from the val reports, drawn by spelling alone.

Run it to print the pairs for labelling. Our own grouping has no part in the draw.
"""

import argparse
import hashlib
import random
import re
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz import fuzz, process

from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import read_collection
from hrgr_core.nlp.languages import language

PAIRS = 360
NEIGHBOURS = 4
MIN_SIMILARITY = 75


@dataclass(frozen=True)
class Sentence:
    id: str
    """The study, the position in its findings and impression, and a hash of the text."""
    text: str


def val_sentences(collection: Collection) -> list[Sentence]:
    english = language("en")
    return [
        Sentence(f"{study.id}:{position}:{hashlib.sha256(text.encode()).hexdigest()[:6]}", text)
        for study in collection.split("val")
        for position, text in enumerate(
            english.sentences(study.findings) + english.sentences(study.impression)
        )
    ]


def draw(sentences: list[Sentence]) -> list[tuple[Sentence, Sentence]]:
    """Draw pairs of a wording and one of its nearest others, ignoring case and punctuation."""
    wordings: dict[str, Sentence] = {}
    for sentence in sentences:
        if "XXXX" not in sentence.text:
            wordings.setdefault(" ".join(re.findall(r"\w+", sentence.text.lower())), sentence)
    keys = sorted(wordings)
    candidates = {
        (min(key, near), max(key, near))
        for key in keys
        for near, _, _ in process.extract(
            key,
            keys,
            scorer=fuzz.token_sort_ratio,
            limit=NEIGHBOURS + 1,
            score_cutoff=MIN_SIMILARITY,
        )
        if near != key
    }
    chosen = random.Random(0).sample(sorted(candidates), PAIRS)
    return [(wordings[one], wordings[other]) for one, other in chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path, help="the IU collection's folder")
    for one, other in draw(val_sentences(read_collection(parser.parse_args().collection))):
        print(one.id, other.id, one.text, other.text, sep="\t")


if __name__ == "__main__":
    main()
