"""Recordings for the benchmark of dictation: synthetic voices, and noise."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from hrgr_core.speech.audio import RATE, read_recording, resampled

NOISES = ("silence", "hiss", "fan", "hum", "keys", "beeps", "rustle", "music", "breath", "knocks")


def speak(text: str, voice: str, folder: Path) -> np.ndarray:
    """Return a text as one of Piper's voices says it, or as "espeak-CODE" does."""
    if voice.startswith("espeak-"):
        file = folder / "espeak.wav"
        command = [shutil.which("espeak-ng"), "-v", voice.removeprefix("espeak-"), "-s", "150"]
        subprocess.run([*command, "-w", file, text], check=True)
        return read_recording(file)
    piper = _piper(voice, folder)
    said = np.concatenate([chunk.audio_float_array for chunk in piper.synthesize(text)])
    return resampled(said.astype(np.float32), piper.config.sample_rate)


def held(samples: np.ndarray) -> np.ndarray:
    """Return speech with the moments before and after it in which the key is down."""
    return np.pad(samples * 0.5, RATE // 4)


def in_a_room(samples: np.ndarray, decibels: float, random: np.random.Generator) -> np.ndarray:
    """Return speech with a fan, hum and typing, together this far below it."""
    parts = (noise(kind, len(samples), random) for kind in ("fan", "hum", "keys"))
    room = sum(weight * each for weight, each in zip((1, 0.4, 0.4), parts, strict=True))
    return samples + room * _level(samples) / _level(room) / 10 ** (decibels / 20)


def noise(kind: str, length: int, random: np.random.Generator) -> np.ndarray:
    """Return one of `NOISES`, at a root mean square of 1 unless it is silence."""
    time, white = np.arange(length) / RATE, random.standard_normal(length)
    hertz = np.fft.rfftfreq(length, 1 / RATE)

    def coloured(gain: np.ndarray) -> np.ndarray:
        return np.fft.irfft(np.fft.rfft(white) * gain, length)

    def bursts(a_second: float, seconds: float) -> np.ndarray:
        starts = random.uniform(0, time[-1], max(round(a_second * time[-1]), 1))
        return sum(np.exp(-np.abs(time - at) / seconds) * (time >= at) for at in starts)

    def tone(pitch: np.ndarray | float, harmonics: int) -> np.ndarray:
        phase = 2 * np.pi * np.cumsum(np.broadcast_to(pitch, length)) / RATE
        return sum(np.sin(n * phase) / n for n in range(1, harmonics + 1))

    notes = 220 * 2 ** (random.integers(0, 12, length // 5000 + 1).repeat(5000)[:length] / 12)
    sound = {
        "silence": lambda: np.zeros(length),
        "hiss": lambda: white,
        "fan": lambda: coloured(1 / np.sqrt(np.maximum(hertz, 50))),
        "hum": lambda: tone(random.choice([50, 60]), 8),
        "keys": lambda: white * bursts(5, 0.008),
        "beeps": lambda: tone(random.uniform(400, 1200), 2) * (time % 0.8 < 0.2) + white / 100,
        "rustle": lambda: coloured(hertz > 800) * bursts(2, 0.15),
        "music": lambda: tone(notes, 5) * np.exp(-(np.arange(length) % 5000) / 2000),
        "breath": lambda: coloured(np.exp(-(((hertz - 900) / 700) ** 2))) * np.sin(time * 2) ** 4,
        "knocks": lambda: tone(random.uniform(90, 200), 3) * bursts(1.5, 0.05) + white / 100,
    }[kind]()
    return sound / max(_level(sound), 1e-9)


def save(file: Path, samples: np.ndarray) -> None:
    soundfile.write(file, np.clip(samples, -1, 1), RATE, subtype="PCM_16")


def _level(samples: np.ndarray) -> float:
    return float(np.sqrt(np.mean(samples**2)))


@cache
def _piper(voice: str, folder: Path):
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    locale, name, quality = voice.split("-")
    path = f"{locale[:2]}/{locale}/{name}/{quality}/{voice}.onnx"
    for each in (f"{path}.json", path):
        if not (folder / each).exists():
            hf_hub_download("rhasspy/piper-voices", each, local_dir=folder)
    onnxruntime.set_seed(0)
    piper = PiperVoice.load(folder / path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    piper.session = onnxruntime.InferenceSession(folder / path, options)
    return piper
