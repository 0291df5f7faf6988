import json
import shutil
from dataclasses import replace
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest
import soundfile
import soxr

from hrgr_app.services import dictation
from hrgr_core.speech.audio import RATE, read_recording
from tests.support.speech import EFFUSION, EFFUSION_TEXT, tiny_whisper


def test_recordings_are_transcribed_however_they_were_saved(hrgr, tmp_path, tmp_path_factory):
    model = tiny_whisper(tmp_path_factory)
    said = soxr.resample(read_recording(EFFUSION), RATE, 44_100)
    stereo, silent, text = (tmp_path / f"{name}.wav" for name in ("stereo", "silent", "text"))
    soundfile.write(stereo, np.stack([said * 0, said / 10], axis=1), 44_100, subtype="PCM_24")
    soundfile.write(silent, np.zeros(8000), 8000, subtype="PCM_U8")
    text.write_text("not sound")
    status, output, errors = hrgr("transcribe", stereo, text, silent, "--json", "--model", model)
    assert [json.loads(line)["text"].replace(",", "") for line in output.splitlines()] == [
        EFFUSION_TEXT,
        "",
    ]
    assert status == 1
    assert f"{text}: it is not a WAV" in errors

    damaged = shutil.copytree(model, tmp_path / "damaged", ignore=lambda *_: ["model.safetensors"])
    (damaged / "model.safetensors").write_bytes(b"cut short")
    assert f"{damaged}: it is damaged" in hrgr("transcribe", stereo, "--model", damaged)[2]
    assert "hrgr dictation download" in hrgr("transcribe", stereo)[2]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The folder from which a server on loopback hands out a stand-in for Whisper tiny."""
    model = replace(dictation.SPEECH_MODELS["tiny"], sha256=sha256(b"right").hexdigest())
    monkeypatch.setitem(dictation.SPEECH_MODELS, "tiny", model)
    folder = tmp_path / "openai" / "whisper-tiny" / "resolve" / model.revision
    folder.mkdir(parents=True)
    for name in dictation._FILES:
        (folder / name).write_bytes(b"wrong")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        (thread := Thread(target=server.serve_forever, args=(0.01,))).start()
        yield folder
        server.shutdown()
        thread.join()


def test_a_download_is_used_only_if_it_is_the_model(hrgr, mirror, tmp_path):
    folder = dictation.SPEECH_MODELS["tiny"].folder
    assert "is not the speech model" in hrgr("dictation", "download", "tiny")[2]
    assert "lacks model.safetensors" in hrgr("dictation", "use", folder)[2]
    assert not dictation.load_setup().model
    (mirror / "model.safetensors").write_bytes(b"right")
    assert hrgr("dictation", "download", "tiny", "--to", tmp_path)[0] == 0
    assert (tmp_path / "whisper-tiny" / "model.safetensors").read_bytes() == b"right"
    assert not dictation.load_setup().model
    assert hrgr("dictation", "download", "tiny")[0] == 0
    assert dictation.load_setup().model == str(folder.resolve())
