"""What dictation needs on this computer: its libraries, a speech model, a microphone and a key.

These belong to the computer and not to a workspace, so they are kept in the account's own folders.
"""

import hashlib
import os
import sys
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_config_path, user_data_path

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.atomic import atomic_write, rename
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr

_LIBRARIES = ("transformers", "soundfile", "soxr", "PySide6.QtMultimedia")
_WEIGHTS = "model.safetensors"
_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    _WEIGHTS,
)
_HUB = "https://huggingface.co"


@dataclass(frozen=True)
class SpeechModel:
    """One of OpenAI's Whisper models on Hugging Face, at the revision that was measured."""

    name: str
    megabytes: int
    revision: str
    sha256: str
    """Of its weights."""

    @property
    def folder(self) -> Path:
        """Return where it is once it has been downloaded whole."""
        return user_data_path("hrgr", appauthor=False) / "speech" / f"whisper-{self.name}"


SPEECH_MODELS = {
    model.name: model
    for model in (
        SpeechModel(
            "small",
            922,
            "973afd24965f72e36ca33b3055d56a652f456b4d",
            "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        ),
        SpeechModel(
            "base",
            276,
            "e37978b90ca9030d5170a5c07aadb050351a65bb",
            "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        ),
        SpeechModel(
            "tiny",
            144,
            "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
            "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        ),
    )
}
DEFAULT_MODEL = "small"


@dataclass(frozen=True)
class DictationSetup:
    """The choices that were made for dictation on this computer."""

    model: str = ""
    """The speech model's folder."""
    microphone: str = ""
    """The microphone's name. Empty for the system's default."""
    key: str = "F4"


def load_setup() -> DictationSetup:
    """Return the stored choices, or the defaults if none can be read."""
    try:
        return msgspec.json.decode(_setup_file().read_bytes(), type=DictationSetup)
    except (OSError, ValueError, msgspec.DecodeError):
        return DictationSetup()


def store_setup(setup: DictationSetup) -> None:
    _setup_file().parent.mkdir(parents=True, exist_ok=True)
    atomic_write(_setup_file(), msgspec.json.encode(setup))


def installation_advice() -> str:
    """Return how to install dictation's libraries, or "" if they are there."""
    if all(map(find_spec, _LIBRARIES)):
        return ""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    advice = tr("Dictation is not installed. Close HRGR, and run: {}")
    return advice.format(f'{python} -m pip install "hrgr[dictation]"')


def checked_model_folder(folder: Path) -> Path:
    """Return the folder's full path, or raise an error that names a file that it lacks."""
    if not folder.is_dir():
        raise FileError(folder, tr("there is no such folder"))
    if lacking := [name for name in _FILES if not (folder / name).is_file()]:
        raise FileError(folder, tr("it is no Whisper model, since it lacks {}").format(lacking[0]))
    return folder.resolve()


def use_model(folder: Path) -> None:
    """Dictate with the model in this folder from now on."""
    store_setup(replace(load_setup(), model=str(checked_model_folder(folder))))


def download_model(
    model: SpeechModel, on_progress: OnProgress = ignore_progress, folder: Path | None = None
) -> None:
    """Download a model into its own folder or another, resuming earlier work.

    `HF_ENDPOINT` names a mirror.
    """
    from hrgr_app.services.download import download  # Not needed at launch.

    hub = (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/")
    folder = folder or model.folder
    folder.mkdir(parents=True, exist_ok=True)

    def fetch(name: str, target: Path, on_progress: OnProgress = ignore_progress) -> None:
        if not target.exists():
            url = f"{hub}/openai/whisper-{model.name}/resolve/{model.revision}/{name}"
            download(url, target, on_progress=on_progress)

    def relay(progress: Progress) -> None:
        on_progress(replace(progress, stage=tr("Downloading the speech model, in MB")))

    try:
        with FileLock(folder / ".download.lock", timeout=0):
            if (folder / _WEIGHTS).exists() and _sha256(folder / _WEIGHTS) == model.sha256:
                return
            # The weights get their name last, so a folder that has them is whole.
            (folder / _WEIGHTS).unlink(missing_ok=True)
            for name in _FILES[:-1]:
                (folder / name).unlink(missing_ok=True)
                fetch(name, folder / name)
            fetch(_WEIGHTS, unchecked := folder / "weights.unchecked", relay)
            if _sha256(unchecked) != model.sha256:
                unchecked.unlink()
                raise HrgrError(tr("What the server sent is not the speech model. Try again."))
            rename(unchecked, folder / _WEIGHTS)
    except Timeout:
        raise FileError(folder, tr("another download is writing to this folder")) from None


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _setup_file() -> Path:
    return user_config_path("hrgr", appauthor=False) / "dictation.json"
