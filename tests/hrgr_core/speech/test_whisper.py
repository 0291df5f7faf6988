import pytest
import torch

from hrgr_core.speech import whisper
from hrgr_core.speech.audio import read_recording
from hrgr_core.speech.vocabulary import Vocabulary
from hrgr_core.training.device_choice import ChosenDevice
from tests.support.speech import EFFUSION, EFFUSION_TEXT, tiny_whisper


@pytest.mark.parametrize("fails", ["at once", "later"])
def test_a_gpu_that_fails_is_left_for_the_cpu(fails, tmp_path_factory, monkeypatch):
    # The one does not exist. The other takes weights, but gives back neither results nor them.
    gpu = torch.device("vulkan" if fails == "at once" else "meta")
    monkeypatch.setattr(whisper, "choose_device", lambda name: ChosenDevice(gpu, ""))
    model = whisper.Whisper(tiny_whisper(tmp_path_factory))
    assert model.device.type == ("cpu" if fails == "at once" else "meta")
    pieces = model.listen(read_recording(EFFUSION), Vocabulary("en"))
    assert "".join(each.text for each in pieces).replace(",", "").strip() == EFFUSION_TEXT
    assert model.device.type == "cpu"
