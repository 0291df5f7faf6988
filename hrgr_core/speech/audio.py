"""Recordings: reading one, and finding the stretches of it in which somebody speaks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hrgr_core.errors import FileError, unreadable
from hrgr_core.translation import tr

Samples = NDArray[np.float32]
"""One channel, from -1 to 1."""
RATE = 16_000
"""The samples a second that Whisper takes."""
MAX_FILE_MINUTES = 30
_FRAME, _HOP = 640, 160  # 40 ms, every 10 ms.
_FRAMES_A_SECOND = RATE // _HOP
_PITCH_LAGS = slice(RATE // 400, RATE // 60)
_VOICE_BAND_HZ = 100, 2000
_QUIETEST_DB = -60
_ABOVE_BACKGROUND_DB = 6
_LEAST_PERIODICITY = 0.5
_FEWEST_VOICED_FRAMES = 6
_MARGIN_FRAMES = 50
"""What is kept around a voice, since "s" and "f" have no pitch."""
_LONG_PAUSE_FRAMES = 300
_LONGEST_FRAMES = 25 * _FRAMES_A_SECOND  # Whisper hears 30 s at a time.


def read_recording(path: Path) -> Samples:
    """Read a sound file of any rate and any number of channels."""
    import soundfile

    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            if sound.frames > MAX_FILE_MINUTES * 60 * sound.samplerate:
                raise FileError(path, tr("it is longer than {} minutes").format(MAX_FILE_MINUTES))
            channels = sound.read(dtype="float32", always_2d=True)
            return resampled(np.nan_to_num(channels.mean(axis=1)), sound.samplerate)
    except OSError as error:
        raise unreadable(path, error) from error
    except soundfile.SoundFileError as error:
        raise FileError(path, tr("it is not a WAV, FLAC, Ogg or MP3 recording")) from error


def resampled(samples: Samples, rate: int) -> Samples:
    """Convert a recording from its own rate to `RATE`."""
    import soxr

    converted: Samples = samples if rate == RATE else soxr.resample(samples, rate, RATE)
    return converted


def spoken_parts(samples: Samples) -> Iterator[Samples]:
    """Yield the stretches that may hold a voice, each short enough for Whisper, at one loudness.

    Whisper invents text where nobody speaks, so it is given no silence and no steady noise.
    """
    if len(samples) < _FRAME:
        return
    frames = sliding_window_view(samples, _FRAME)[::_HOP]
    blocks = np.array_split(frames, len(frames) // _LONGEST_FRAMES + 1)
    loudness, periodicity = np.concatenate([_measure(block) for block in blocks], axis=1)
    least = max(np.percentile(loudness, 10) + _ABOVE_BACKGROUND_DB, _QUIETEST_DB)
    voiced = np.flatnonzero((loudness > least) & (periodicity > _LEAST_PERIODICITY))
    for run in np.split(voiced, np.flatnonzero(np.diff(voiced) > _LONG_PAUSE_FRAMES) + 1):
        if len(run) >= _FEWEST_VOICED_FRAMES:
            first, last = max(run[0] - _MARGIN_FRAMES, 0), run[-1] + _MARGIN_FRAMES
            for start, end in _cut_at_pauses(first, last, loudness):
                part = samples[start * _HOP : end * _HOP]
                yield part * np.float32(0.9 / max(np.abs(part).max(), 1e-3))


def _measure(frames: Samples) -> NDArray[np.float64]:
    """Return each frame's loudness in decibels, and how nearly it repeats at a voice's pitch."""
    window = np.hanning(_FRAME)
    centred = frames - frames.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(centred * window, 2 * _FRAME)) ** 2
    hertz = np.fft.rfftfreq(2 * _FRAME, 1 / RATE)
    power[:, (hertz < _VOICE_BAND_HZ[0]) | (hertz > _VOICE_BAND_HZ[1])] = 0
    correlation = np.fft.irfft(power)[:, : _FRAME // 2]
    of_window = np.correlate(window, window, "full")[_FRAME - 1 :][: _FRAME // 2]
    correlation /= of_window
    energy = correlation[:, 0] + 1e-12
    return np.stack([10 * np.log10(energy), correlation[:, _PITCH_LAGS].max(axis=1) / energy])


def _cut_at_pauses(
    start: int, end: int, loudness: NDArray[np.float64]
) -> Iterator[tuple[int, int]]:
    """Yield ranges of frames that are not too long, cut where a third of a second is quietest."""
    while end - start > _LONGEST_FRAMES:
        earliest, width = start + _LONGEST_FRAMES // 2, _FRAMES_A_SECOND // 3
        stretch = loudness[earliest : min(start + _LONGEST_FRAMES, end - 3 * _MARGIN_FRAMES)]
        cut = earliest + int(sliding_window_view(stretch, width).mean(axis=1).argmin()) + width // 2
        yield start, cut
        start = cut
    yield start, end
