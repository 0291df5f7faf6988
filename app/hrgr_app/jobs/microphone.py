"""Recording from a microphone into memory. Import it on first use: Qt Multimedia is an extra."""

import numpy as np
from PySide6.QtCore import QElapsedTimer, QIODevice, QObject, QTimer, Signal
from PySide6.QtMultimedia import QAudioDevice, QAudioFormat, QAudioSource, QMediaDevices
from shiboken6 import isValid

from hrgr_core.errors import HrgrError
from hrgr_core.speech.audio import RATE
from hrgr_core.translation import tr

_POLL_MS = 40
_SILENT_DEVICE_MS = 5000
"""A device that delivers nothing for this long has gone. A Bluetooth headset starts slowly."""
_BUFFER_MICROSECONDS = 2_000_000  # So that no sound is lost while the window is busy.
_QUIETEST_DB = -60
_Format = QAudioFormat.SampleFormat
# Each format's type, its value for silence, and the factor that makes it 16 bits.
_SAMPLES = {
    _Format.UInt8: ("u1", 128, 2**8),
    _Format.Int16: ("i2", 0, 1),
    _Format.Int32: ("i4", 0, 2**-16),
    _Format.Float: ("f4", 0, 2**15),
}


def microphone_names() -> list[str]:
    """Return the names of the microphones that are plugged in."""
    return [device.description() for device in QMediaDevices.audioInputs()]


class Microphone(QObject):
    """Records between `start` and `stop`. The device is closed at all other times."""

    began = Signal()
    """Emitted with the first sound. Whatever was said before it is not recorded."""
    level_changed = Signal(float)
    """Emitted while it records, with the loudness from 0 to 1."""
    lost = Signal()
    """Emitted when the device has gone in the middle of a recording, which is then dropped."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._source: QAudioSource | None = None
        self._stream: QIODevice | None = None
        self._device = QAudioDevice()
        self._format = QAudioFormat()
        self._chunks: list[bytes] = []
        self._since_sound = QElapsedTimer()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def rate(self) -> int:
        """The samples a second of the last recording."""
        return self._format.sampleRate()

    @property
    def has_begun(self) -> bool:
        return bool(self._chunks)

    def start(self, name: str) -> None:
        """Open the microphone of this name, or the default one, or raise an error that says why."""
        self._device = _find(name)
        self._format = _format_for(self._device)
        source = QAudioSource(self._device, self._format, self)
        source.setBufferSize(self._format.bytesForDuration(_BUFFER_MICROSECONDS))
        self._source, self._stream = source, source.start()
        if self._stream is None:
            self.stop()
            message = tr(
                "“{}” cannot be opened. Check that it is plugged in, and that HRGR may use it."
            )
            raise HrgrError(message.format(self._device.description()))
        self._since_sound.start()
        self._timer.start()

    def stop(self) -> bytes | None:
        """Close the device, and hand over the recording as one channel of 16-bit samples.

        It is None if the device failed before the end.
        """
        self._timer.stop()
        self._read()
        is_whole = self._is_working()
        if self._source:
            self._source.stop()
            self._source.deleteLater()
        sound, self._chunks, self._source, self._stream = b"".join(self._chunks), [], None, None
        return sound if is_whole else None

    def _poll(self) -> None:
        self._read()
        if not self._is_working():
            self.stop()
            self.lost.emit()

    def _is_working(self) -> bool:
        """Check three signs, since each system shows an unplugged device by another."""
        return (
            self._source is not None
            and self._source.error().name == "NoError"
            and any(each.id() == self._device.id() for each in QMediaDevices.audioInputs())
            and not self._since_sound.hasExpired(_SILENT_DEVICE_MS)
        )

    def _read(self) -> None:
        if not (self._stream and isValid(self._stream) and (data := self._stream.readAll().data())):
            return
        kind, silence, factor = _SAMPLES[self._format.sampleFormat()]
        frames = np.frombuffer(data, kind).reshape(-1, self._format.channelCount())
        samples = np.clip((frames.mean(axis=1) - silence) * factor, -(2**15), 2**15 - 1)
        self._chunks.append(samples.astype(np.int16).tobytes())
        self._since_sound.start()
        if len(self._chunks) == 1:
            self.began.emit()
        decibels = 20 * np.log10(max(np.abs(samples).max(), 1) / 2**15)
        self.level_changed.emit(max(1 - decibels / _QUIETEST_DB, 0))


def _find(name: str) -> QAudioDevice:
    """Return a microphone. No other stands in for the chosen one: it may be across the room."""
    devices = QMediaDevices.audioInputs()
    if not devices:
        raise HrgrError(tr("No microphone was found. Plug one in, and try again."))
    if not name:
        default = QMediaDevices.defaultAudioInput()
        return devices[0] if default.isNull() else default
    if device := next((each for each in devices if each.description() == name), None):
        return device
    raise HrgrError(tr("The microphone “{}” is not plugged in.").format(name))


def _format_for(device: QAudioDevice) -> QAudioFormat:
    wanted = QAudioFormat()
    wanted.setSampleRate(RATE)
    wanted.setChannelCount(1)
    wanted.setSampleFormat(_Format.Int16)
    return wanted if device.isFormatSupported(wanted) else device.preferredFormat()
