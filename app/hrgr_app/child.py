"""The entry point of the app's child processes: `python -m hrgr_app.child TASK [ARGUMENT...]`.

Work runs in a child when it needs torch, which the window never imports, when it may crash,
or when it would hold Python's interpreter lock for minutes.
Each task writes JSON lines to standard output. It imports its libraries itself, so that a broken
torch does not stop the probe of Qt, nor the other way round.
`hrgr_app.services.child_processes` starts these processes. Only the trial of a GPU has another
entry point, in `hrgr_core.training.device_trial`, since the library starts it by itself.
"""

import argparse
import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from hrgr_core.this_computer import wait_until_input_closes

_Send = Callable[[object], None]


def main() -> int:
    """Run the task that the command line names, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    tasks = parser.add_subparsers(required=True)

    def add(name: str, task: Callable[..., int | None]) -> argparse.ArgumentParser:
        subparser = tasks.add_parser(name, help=task.__doc__)
        subparser.set_defaults(task=task)
        return subparser

    serve = add("serve-model", _serve_model)
    serve.add_argument("model", type=Path)
    serve.add_argument("--cache", type=Path)
    fine_tune = add("fine-tune", _fine_tune)
    fine_tune.add_argument("run", type=Path)
    fine_tune.add_argument("--root", type=Path, required=True)
    fine_tune.add_argument("--cache", type=Path)
    fine_tune.add_argument("--device", default="auto")
    probe_model = add("probe-model", _probe_model)
    probe_model.add_argument("model", type=Path)
    probe_model.add_argument("images", type=Path, nargs="*")
    add("index", _index).add_argument("workspace", type=Path)
    add("probe-device", _probe_device).add_argument("device")
    serve_speech = add("serve-speech", _serve_speech)
    serve_speech.add_argument("model", type=Path)
    serve_speech.add_argument("device", nargs="?", default="auto")
    add("download-speech-model", _download_speech_model).add_argument("name")
    add("probe-qt", _probe_qt)
    arguments = vars(parser.parse_args())
    task = arguments.pop("task")

    # Ctrl+C in the terminal is for the parent, which then ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # Whatever a library prints now goes to standard error, and corrupts no line.

        def send(value: object) -> None:
            output.write(msgspec.json.encode(value) + b"\n")
            output.flush()

        return task(send, **arguments) or 0


def _serve_model(send: _Send, model: Path, cache: Path | None) -> int:
    """Answer requests for drafts until standard input closes."""
    from hrgr_core.model.worker import leave_cores_free, serve

    leave_cores_free()
    return serve(model, cache, sys.stdin.buffer, send)


def _fine_tune(send: _Send, run: Path, root: Path, cache: Path | None, device: str) -> int:
    """Fine-tune on the snapshot in a run's folder, from its last checkpoint if it has one."""
    threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    from hrgr_core.training.tuning.recipe import run_to_end

    return run_to_end(run, root, cache, _if_present(device), send)


def _index(send: _Send, workspace: Path) -> None:
    """Catch up on a workspace's indexes. The window's end breaks the pipe, and so ends this."""
    from hrgr_app.services.indexing import catch_up_on_all
    from hrgr_app.services.workspace import Workspace

    with Workspace(workspace, ask_password=lambda reason: None) as opened:
        catch_up_on_all(opened, lambda progress: send(progress.done))


def _probe_model(send: _Send, model: Path, images: list[Path]) -> None:
    """Try the GPU, load a model and draft some images, for `hrgr doctor`."""
    from hrgr_core.model.worker import try_drafting
    from hrgr_core.training.device_choice import choose_device

    chosen = choose_device(remember=False)
    found = {"device": chosen.device.type, "why": chosen.reason, "fell_back": chosen.is_fallback}
    send(try_drafting(model, images) | found)


def _probe_device(send: _Send, device: str) -> None:
    """Send the event that fine-tuning would begin with, which names its device."""
    from hrgr_core.training.device_choice import choose_device, gpu_names
    from hrgr_core.training.tuning import events

    gpus = tuple(gpu_names())
    chosen = choose_device(_if_present(device))
    send(events.Started(chosen.device.type, chosen.reason, gpus))


def _if_present(device: str) -> str:
    """Return the window's device, or `auto` if that GPU has gone since it was chosen."""
    from hrgr_core.training.device_choice import gpu_names

    return device if device == "cpu" or device in gpu_names() else "auto"


def _serve_speech(send: _Send, model: Path, device: str) -> int:
    """Transcribe recordings until standard input closes."""
    from hrgr_core.speech.worker import serve

    return serve(model, device, sys.stdin.buffer, send)


def _download_speech_model(send: _Send, name: str) -> int:
    """Download a speech model. The window's end breaks the pipe, and so ends this."""
    from hrgr_app.services.dictation import SPEECH_MODELS, download_model
    from hrgr_app.services.failures import describe_failure
    from hrgr_core.errors import HrgrError
    from hrgr_core.speech.protocol import Downloading, Failed

    try:
        download_model(SPEECH_MODELS[name], lambda progress: send(Downloading(progress)))
    except (HrgrError, OSError) as error:
        send(Failed(describe_failure(error)))
        return 1
    return 0


def _probe_qt(send: _Send) -> None:
    """Start Qt without a window, for `hrgr doctor`."""
    from hrgr_app.ui.shell.qt_probe import probe_qt

    send(probe_qt())


def _exit_when_input_closes() -> None:
    """End this process when its parent has gone, so that no run outlives a crashed window."""
    wait_until_input_closes()
    os._exit(1)


if __name__ == "__main__":
    sys.exit(main())
