"""How a fine-tuned model compares. Apart from the judging, so that storage need not load numpy."""

from enum import StrEnum


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"
