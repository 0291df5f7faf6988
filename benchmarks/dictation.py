"""Dictation's word errors, unmarked flips, invented text and delay, with synthetic voices.

Each recording is made once, and `hrgr transcribe` is run on those that have no transcript yet, so
delete WORK/*.jsonl after a change to dictation. Tune with `--split val`, which has its own voices.
It needs `pip install piper-tts`, and espeak-ng for Chinese.
"""

import argparse
import csv
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks import voices
from benchmarks.figures import Figure, at_most, observed, report
from hrgr_app.services import dictation
from hrgr_app.services.child_processes import child_command, module_command
from hrgr_app.services.templates import peek_at_library
from hrgr_core.datasets.loading import read_collection
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.languages import language
from hrgr_core.speech import protocol
from hrgr_core.speech.audio import RATE, read_recording
from hrgr_core.speech.vocabulary import site_texts

VOICES = {
    "val": ("en_US-ljspeech-medium", "en_US-norman-medium"),
    "test": ("en_US-john-medium", "en_US-kristin-medium"),
}
NOISE_BELOW_SPEECH_DB = 10
_TAIL_SECONDS = 0.25
"""How long the window goes on recording after the key is let go."""
_WORD = re.compile(rf"⟦?(?:[{HAN}]|\d+(?:\.\d+)?|[a-z]+(?:'[a-z]+)?)⟧?")
# The scorer's own list, so that a word that dictation forgets to watch still counts.
_SIDE_OR_NEGATION = re.compile(
    r"left|right|bilateral(ly)?|both|no|not|non\w*|nor|neither|never|without|negative|absent"
    r"|absence|cannot|\w+n't|[左右双两未无不]"
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("iu", type=Path, help="the Indiana University collection")
    parser.add_argument("--work", type=Path, required=True, help="keeps recordings and transcripts")
    parser.add_argument("--split", default="test", choices=VOICES)
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--model", type=Path, help="a Whisper folder; else the default is fetched")
    parser.add_argument("--chinese", type=Path, help="a table with columns of split and findings")
    parts = ("delay", "silence", "clean", "noisy", "chinese")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if options.model is None:
        dictation.download_model(default := dictation.SPEECH_MODELS[dictation.DEFAULT_MODEL])
        options.model = default.folder
    options.work.mkdir(parents=True, exist_ok=True)
    return report(_figures(options))


def _figures(options: argparse.Namespace) -> Iterator[Figure]:
    work, split = options.work, options.split
    sentences = english_sentences(options.iu, split)[: options.sentences]
    if "delay" in options.only:
        yield _delay(recordings(sentences[:60], VOICES[split], work, split)["clean"], options)
    if "silence" in options.only:
        texts = transcripts(noise_recordings(work, split), "en", options)
        yield at_most("Of 50 clips of silence or noise, those that wrote", sum(map(bool, texts)), 0)
    for condition, target in (("clean", 5), ("noisy", 10)):
        if condition in options.only:
            files = recordings(sentences, VOICES[split], work, split)[condition]
            yield from scores(condition, sentences, transcripts(files, "en", options), target)
    if "chinese" in options.only and options.chinese:
        clauses = chinese_clauses(options.chinese, split)[: options.sentences // 8]
        files = recordings(clauses, ("espeak-cmn-latn-pinyin",), work, f"{split}-zh")["clean"]
        yield from scores("Chinese", clauses, transcripts(files, "zh", options), None)


def english_sentences(iu: Path, split: str) -> list[str]:
    """Return the split's distinct sentences in a fixed random order, but none that lacks a word."""
    english = language("en")
    texts = (text for s in read_collection(iu).split(split) for text in (s.findings, s.impression))
    found = {
        " ".join(words(each)): english.normalise(each)
        for text in texts
        for each in english.sentences(text)
        if "XXXX" not in each and len(words(each)) >= 2
    }
    return random.Random(0).sample(sorted(found.values()), len(found))


def chinese_clauses(table: Path, split: str) -> list[str]:
    with table.open(encoding="utf-8-sig", newline="") as file:
        texts = [row["findings"] for row in csv.DictReader(file) if row["split"] == split]
    chinese = language("zh")
    found = {chinese.normalise(unit) for text in texts for unit in chinese.units(text)}
    return random.Random(0).sample(sorted(found), len(found))


def recordings(
    sentences: Sequence[str], speakers: Sequence[str], work: Path, name: str
) -> dict[str, list[Path]]:
    """Return each sentence's clean and noisy recordings. The voices take turns."""
    files = {
        condition: [work / f"{name}-{condition}-{index:03}.wav" for index in range(len(sentences))]
        for condition in ("clean", "noisy")
    }
    for index, (text, clean, noisy) in enumerate(zip(sentences, *files.values(), strict=True)):
        if not noisy.exists():
            said = voices.held(voices.speak(_aloud(text), speakers[index % len(speakers)], work))
            voices.save(clean, said)
            generator = np.random.default_rng(index)
            voices.save(noisy, voices.in_a_room(said, NOISE_BELOW_SPEECH_DB, generator))
    return files


def noise_recordings(work: Path, split: str) -> list[Path]:
    """Return five clips of each kind of noise, from 1 to 8 s long and from faint to loud."""
    generator, files = np.random.default_rng(list(VOICES).index(split)), []
    for kind in voices.NOISES:
        for level in (0.002, 0.008, 0.02, 0.05, 0.15):
            files.append(work / f"{split}-{kind}-{level}.wav")
            length = int(generator.uniform(1, 8) * RATE)
            voices.save(files[-1], level * voices.noise(kind, length, generator))
    return files


def transcripts(files: Sequence[Path], code: str, options: argparse.Namespace) -> list[str]:
    """Return what `hrgr transcribe` writes for each file, with its marks."""
    log = options.work / f"{options.model.name}.jsonl"
    log.touch()

    def known() -> dict[str, str]:
        lines = map(json.loads, log.read_text(encoding="utf-8").splitlines())
        return {Path(line["file"]).name: line["marked"] for line in lines}

    done = known()
    if missing := [file for file in files if file.name not in done]:
        command = module_command("hrgr_app.cli", "transcribe", *missing, "--json")
        command += ["--language", code, "--model", options.model]
        with log.open("ab") as output:
            subprocess.run(
                [*command, "--workspace", options.work / "none"], stdout=output, check=True
            )
        done = known()
    return [done[file.name] for file in files]


def words(text: str) -> list[str]:
    """Return the words that are scored. Only case, punctuation and hyphens are ignored.

    So "air space" for "airspace", "two" for "2" and "millimeter" for "mm" are all errors.
    """
    each_marked = re.sub("⟦(.*?)⟧", lambda m: " ".join(f"⟦{w}⟧" for w in words(m[1])), text)
    return _WORD.findall(each_marked.lower())


def flips(said: Sequence[str], written: Sequence[str]) -> Iterator[bool]:
    """Yield, for each error that loses, adds or changes a side or a negation, if it is marked."""
    plain = [word.strip("⟦⟧") for word in written]
    runs: list[list[int]] = []
    for tag, *ends in Levenshtein.opcodes(said, plain):
        if tag != "equal" and runs and runs[-1][1::2] == ends[0::2]:
            runs[-1][1::2] = ends[1::2]
        elif tag != "equal":
            runs.append(ends)
    for a, b, c, d in runs:
        if _critical(said[a:b]) != _critical(plain[c:d]):
            # A word that is missing can be marked only on its neighbour.
            near = written[c:d] if d - c >= b - a else written[max(c - 1, 0) : d + 1]
            yield any("⟦" in word for word in near)


def scores(
    name: str, sentences: Sequence[str], texts: Sequence[str], target: float | None
) -> Iterator[Figure]:
    pairs = [(words(said), words(text)) for said, text in zip(sentences, texts, strict=True)]
    errors = np.array([Levenshtein.distance(a, [w.strip("⟦⟧") for w in b]) for a, b in pairs])
    lengths = np.array([len(said) for said, _ in pairs])
    drawn = np.random.default_rng(0).integers(len(pairs), size=(2000, len(pairs)))
    low, high = np.percentile(100 * errors[drawn].sum(1) / lengths[drawn].sum(1), [2.5, 97.5])
    rate = 100 * errors.sum() / lengths.sum()
    note = f"{errors.sum()} of {lengths.sum()} in {len(pairs)} sentences; 95%: {low:.1f}-{high:.1f}"
    if target is None:
        yield observed(f"{name}: character errors", rate, "%", note)
    else:
        yield at_most(f"{name}: word errors", rate, target, "%", note)
    marked = [is_marked for pair in pairs for is_marked in flips(*pair)]
    note = f"{len(marked)} wrong, of {sum(len(_critical(said)) for said, _ in pairs)} said"
    yield at_most(
        f"{name}: sides or negations wrong and unmarked", marked.count(False), 0, "", note
    )
    yield observed(f"{name}: sentences with a mark", 100 * np.mean(["⟦" in t for t in texts]), "%")


def _critical(some: Sequence[str]) -> list[str]:
    """Return the sides and negations. "Nondisplaced" has the same one as "non-displaced"."""
    found = (word for word in some if _SIDE_OR_NEGATION.fullmatch(word))
    return [re.sub("^(non|bilateral).*", r"\1", word) for word in found]


def _aloud(text: str) -> str:
    """Spell out the units, which Piper would otherwise read letter by letter."""
    for unit, spoken in (("mm", "millimeters"), ("cm", "centimeters")):
        text = re.sub(rf"(?<=\d) ?{unit}\b", f" {spoken}", text)
    return re.sub(r"(?<=\d) ?x ?(?=\d)", " by ", text)


def _delay(files: Sequence[Path], options: argparse.Namespace) -> Figure:
    """Time the window's speech process on the five phrases that are nearest to 5 s long."""
    clips = sorted(map(read_recording, files), key=lambda clip: abs(len(clip) / RATE - 5.5))[:5]
    terms = site_texts(peek_at_library(options.work / "none", None, language("en")).for_reports)
    command, pipe, seconds = child_command("serve-speech", options.model), subprocess.PIPE, []
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as child:
        child.stdout.readline()
        for clip in clips:
            sound = (clip * 2**15).astype(np.int16).tobytes()
            started = time.perf_counter()
            child.stdin.write(msgspec.json.encode(protocol.Request(0, sound, RATE, "en", terms)))
            child.stdin.write(b"\n")
            child.stdin.flush()
            if not protocol.decode_reply(child.stdout.readline()).text:
                sys.exit("A phrase was not transcribed.")
            seconds.append(time.perf_counter() - started + _TAIL_SECONDS)
    note = f"the slowest of 5; median {statistics.median(seconds):.2f} s"
    return at_most("From letting go to a five-second phrase's text", max(seconds), 3, "s", note)


if __name__ == "__main__":
    sys.exit(main())
