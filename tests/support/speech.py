"""A sound server whose microphones the tests speak into, and the smallest Whisper."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from hrgr_app.services.dictation import SPEECH_MODELS, download_model
from tests.support.once import made_once
from tests.support.programs import program
from tests.support.window import PATIENCE_MS

# Synthesised with Piper's voice en_US-ljspeech-medium, whose source is in the public domain.
EFFUSION = Path(__file__).with_name("recordings") / "effusion.ogg"
EFFUSION_TEXT = "There is a small right pleural effusion."


def tiny_whisper(tmp_path_factory):
    """Return the folder of Whisper tiny, which is downloaded as the app downloads it."""

    def fetch(folder):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("hrgr_app.services.dictation.user_data_path", lambda *_, **__: folder)
            download_model(SPEECH_MODELS["tiny"])

    return made_once(tmp_path_factory, "whisper", fetch) / "speech" / "whisper-tiny"


class SoundServer:
    """A PulseAudio server of the tests' own, which has no hardware."""

    def __init__(self):
        self._modules, self._numbers = [], count()

    def plug_in(self, qtbot, *, hums=False):
        """Add a microphone that hears what `play` plays, and perhaps a hum, and wait for Qt."""
        from PySide6.QtMultimedia import QMediaDevices

        name = f"microphone{next(self._numbers)}"
        self._load("module-null-sink", "sink_name=room", "rate=48000", "norewinds=1")
        self._load("module-remap-source", "master=room.monitor", f"source_name={name}")
        if hums:
            self._load("module-sine", "sink=room")
        _pactl("set-default-source", name)
        qtbot.waitUntil(
            lambda: QMediaDevices.defaultAudioInput().id() == name.encode(), timeout=PATIENCE_MS
        )

    def unplug(self):
        while self._modules:
            _pactl("unload-module", self._modules.pop())

    def play(self, file):
        return subprocess.Popen([program("paplay"), "--device=room", file])

    def is_recording(self):
        """Return whether the app has a microphone open."""
        return "protocol-native" in _pactl("list", "short", "source-outputs")

    def _load(self, *module):
        self._modules.append(_pactl("load-module", *module))


@contextmanager
def sound_server():
    """Run the server. Qt connects to one server in a process's life, so start it only once."""
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        socket = Path(folder, "socket")
        patch.setenv("PULSE_SERVER", f"unix:{socket}")
        patch.setenv("QT_AUDIO_BACKEND", "pulseaudio")
        command = [program("pulseaudio"), "-n", "--daemonize=no", "--exit-idle-time=-1"]
        command += ["--use-pid-file=no", "--disable-shm", "--realtime=no", "--high-priority=no"]
        command += ["-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
        private = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "DBUS_SESSION_BUS_ADDRESS": "none:"}
        with subprocess.Popen(command, env=os.environ | private, stderr=subprocess.DEVNULL) as run:
            try:
                while not socket.exists():
                    assert run.poll() is None, "PulseAudio did not start"
                    time.sleep(0.02)
                yield SoundServer()
            finally:
                run.terminate()


def _pactl(*arguments):
    return subprocess.check_output([program("pactl"), *arguments], text=True).strip()
