import os
import sys
from pathlib import Path

import pytest
import torch

from hrgr_app.services.doctor import checks
from hrgr_core.errors import HrgrError
from hrgr_core.training import device_choice, device_trial
from hrgr_core.training.device_choice import Trial, TrialResult, choose_device
from hrgr_core.training.device_trial import try_device
from hrgr_resources import STARTER_MODEL
from tests.support.simulated_gpu import is_on_gpu, simulated_gpu

PASSED, OLD = Trial(TrialResult.PASSED, "New"), Trial(TrialResult.UNSUPPORTED, "Old")


def python(code):
    return (sys.executable, "-S", "-c", code)


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(device_choice, "_DRIVER_COMMAND", python("print(580)"))
    with simulated_gpu("cuda") as simulated:
        yield simulated


@pytest.fixture
def choose(gpu, monkeypatch):
    """Chooses as a new process would. Returns the choice, and how many of the trials were held."""

    def choose(*trials, name="auto", **options):
        left = list(trials)
        os.environ.pop("CUDA_VISIBLE_DEVICES", None)
        monkeypatch.setattr(device_choice, "_hold_trial", lambda gpu: left.pop(0))
        return choose_device(name, **options), len(trials) - len(left)

    return choose


def test_a_pass_is_remembered_until_the_driver_or_torch_changes(choose, gpu, monkeypatch):
    assert choose(PASSED, remember=False)[1] == 1
    assert not any(Path.home().iterdir())
    chosen, held = choose(PASSED)
    assert (chosen.device, held, torch.backends.cudnn.allow_tf32) == (gpu.device, 1, False)
    assert chosen.reason == "New gave the CPU's result in a trial."
    assert choose(OLD) == choose(OLD, name="cuda") == (chosen, 0)
    monkeypatch.setattr(device_choice, "_DRIVER_COMMAND", python("print(590)"))
    assert choose(PASSED)[1] == 1
    monkeypatch.setattr(torch, "__version__", "2.99")
    assert choose(PASSED)[1] == 1
    for record in Path.home().rglob("*.json"):
        record.write_text("{")
    assert choose(PASSED)[1] == 1


def test_a_failure_falls_back_with_its_reason_until_the_gpu_is_named(choose, gpu):
    assert choose(Trial(TrialResult.BUSY, "Old", "out of memory"))[0].is_fallback
    chosen, held = choose(OLD)
    assert (chosen.device.type, chosen.is_fallback, held) == ("cpu", True, 1)
    assert chosen.reason == "Old is too old for this build of torch."
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "-1"
    assert choose(PASSED) == (chosen, 0)
    assert choose(PASSED, name="cuda:0")[0].device == choose()[0].device == gpu.device


def test_of_several_gpus_it_takes_the_first_that_works_or_its_own(choose, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert choose(OLD, PASSED)[0].device == torch.device("cuda:1")
    with pytest.raises(HrgrError, match="auto, cuda:0, cuda:1, cpu"):
        choose(name="cuda:2")
    for rank, message in (("0", "too old"), ("2", "more processes than GPUs")):
        monkeypatch.setenv("LOCAL_RANK", rank)
        with pytest.raises(HrgrError, match=message):
            choose()
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert choose()[0].device == torch.device("cuda:1")


def test_a_gpu_that_passed_but_does_not_start_today_is_not_used(choose, monkeypatch):
    def refuse(device):
        raise RuntimeError("CUDA error: device is busy\nMore lines")

    monkeypatch.setattr(torch.cuda, "set_device", refuse)
    assert choose(PASSED)[0].reason == "New cannot be used just now (CUDA error: device is busy)."


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("""print('A warning\\n{"result": "passed", "gpu": "G"}')""", "G gave the CPU's result"),
        ("import os; os._exit(11)", "The GPU crashed in its trial (status 11)."),
        ("import time; time.sleep(60)", "The GPU did not finish its trial."),
    ],
)
def test_the_trials_process_may_print_crash_or_hang(gpu, monkeypatch, code, reason):
    monkeypatch.setattr(device_choice, "_TRIAL_COMMAND", python(code))
    monkeypatch.setattr(device_choice, "_TRIAL_SECONDS", 0.1 if "sleep" in code else 60)
    assert choose_device().reason.startswith(reason)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA GPU")
def test_the_real_trial_of_a_gpu_that_is_not_there_gives_torchs_reason(gpu):
    assert choose_device().reason.startswith("The GPU failed its trial (")


def test_the_doctor_warns_of_a_fallback(monkeypatch):
    found = {"torch": "2", "device": "cpu", "why": str(OLD), "fell_back": True, "problem": ""}
    monkeypatch.setattr(checks, "_probe", lambda *arguments: found)
    (result,) = (each for each in checks.check_drafting(STARTER_MODEL) if each.topic == "gpu")
    assert (result.level, result.text) == ("warning", f"Training uses the CPU. {OLD}")


@pytest.mark.parametrize("kind", ["cuda", "mps"])
def test_a_sound_gpu_passes_its_trial(kind):
    with simulated_gpu(kind) as gpu:
        assert try_device(gpu.device) == Trial(TrialResult.PASSED, "Simulated GPU")


def test_a_wrong_gradient_an_old_gpu_and_a_full_one_do_not_pass(gpu, monkeypatch):
    batch_norm = torch.nn.functional.batch_norm

    def with_wrong_gradient(images, mean, variance, weight, *others):
        wrong = 1.2 * weight - 0.2 * weight.detach() if is_on_gpu(images) else weight
        return batch_norm(images, mean, variance, wrong, *others)

    monkeypatch.setattr(torch.nn.BatchNorm2d, "forward", forward_with(with_wrong_gradient))
    assert try_device(gpu.device).result == TrialResult.DIFFERS
    gpu.runs_out = lambda name, first: True
    monkeypatch.setattr(device_trial, "start_using", lambda device: torch.ones(1).to(device))
    assert not try_device(gpu.device).is_lasting
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_90a", "sm_100", "compute_120"])
    assert try_device(gpu.device).result == TrialResult.UNSUPPORTED


def forward_with(batch_norm):
    return lambda norm, images: batch_norm(
        images, norm.running_mean, norm.running_var, norm.weight, norm.bias, norm.training
    )
