import numpy as np
import pytest

from hrgr_core.speech.audio import RATE, read_recording, spoken_parts
from hrgr_core.speech.doubts import doubtful_ranges
from hrgr_core.speech.protocol import Piece
from hrgr_core.speech.vocabulary import Vocabulary
from tests.support.speech import EFFUSION


@pytest.fixture(scope="module")
def english():
    return Vocabulary("en", ["Zephyr valves are in place."])


@pytest.mark.parametrize(
    ("pieces", "doubtful"),
    [
        ([Piece(" No", 0.99), Piece(" left", 0.6), Piece(" mass", 0.3)], ["left"]),
        ([Piece(" No", 0.5, {" no": 0.49}), Piece(" 5", 0.5, {" five": 0.49})], []),
        ([Piece(" right", 0.6, {",": 0.39})], []),
        ([Piece(" 2", 1), Piece(".", 1), Piece("5", 0.6)], ["2.5"]),
        ([Piece(" New", 0.7, {" No": 0.25}), Piece(" mass")], ["New"]),
        ([Piece(" Know"), Piece(" mass")], ["Know"]),
        ([Piece(" Non", 0.3), Piece("umothorax", 0.9)], ["Nonumothorax"]),
        ([Piece("有", 0.2), Piece("肺")], ["有"]),
    ],
)
def test_unsure_sides_negations_and_numbers_are_doubtful(english, pieces, doubtful):
    text = "".join(piece.text for piece in pieces)
    assert [text[a:b] for a, b in doubtful_ranges(pieces, english)] == doubtful


def test_report_language_is_favoured_but_no_side_or_negation(english):
    def cost(text):
        return english.cost(text, is_whole=True)

    assert cost("pleural effusion") < cost("plural fusion")
    assert cost("zephyr valves") < cost("sapphire valves")
    assert cost("right middle lobe") == cost("left middle lobe")
    assert cost("no pneumothorax") == cost("pneumothorax")
    assert english.cost("pneumoth", is_whole=False) == 0 < cost("pneumoth")


def test_silence_and_steady_noise_never_reach_whisper():
    time = np.arange(3 * RATE) / RATE
    hiss = np.random.default_rng(0).normal(0, 0.1, len(time))
    for sound in (time[:0], time * 0, hiss, 0.3 * np.sin(2 * np.pi * 120 * time)):
        assert not list(spoken_parts(sound.astype(np.float32)))


def test_long_speech_is_cut_in_its_pauses_and_none_of_it_is_lost():
    said = np.pad(read_recording(EFFUSION), (0, RATE // 2))
    parts = list(spoken_parts(np.tile(said, 20)))
    assert len(parts) > 1
    assert all(len(part) < 30 * RATE for part in parts)
    assert sum(map(len, parts)) > 19.8 * len(said)
    assert all(np.abs(part[-RATE // 20 :]).max() < 0.02 for part in parts[:-1])
