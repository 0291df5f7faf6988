"""Image features on disk, by pixels and encoder, so that the CNN sees each picture once."""

import contextlib
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load, save

from hrgr_core.model.format1 import ImageModel, ViewFeatures
from hrgr_core.model.weights import fingerprint
from hrgr_core.whole_files import write_whole


class FeatureCache:
    """Only ever saves time: an entry that cannot be read or written is computed again."""

    def __init__(self, model: ImageModel, folder: Path | None) -> None:
        self._model = model
        self._folder = folder and folder / "features" / f"{fingerprint(model.encoder)}-{model.side}"

    def features(self, pictures: Sequence[NDArray[np.uint8]]) -> list[ViewFeatures]:
        keys = [hashlib.sha256(picture.tobytes()).hexdigest() for picture in pictures]
        found = {key: entry for key in keys if (entry := self._read(key)) is not None}
        missing = {k: picture for k, picture in zip(keys, pictures, strict=True) if k not in found}
        if missing:
            for key, entry in zip(missing, self._model.encode([*missing.values()]), strict=True):
                found[key] = entry
                self._write(key, entry)
        return [found[key] for key in keys]

    def _read(self, key: str) -> ViewFeatures | None:
        if self._folder is None:
            return None
        try:
            return ViewFeatures(**load((self._folder / key[:2] / key).read_bytes()))
        except (OSError, SafetensorError, TypeError):
            return None

    def _write(self, key: str, entry: ViewFeatures) -> None:
        if self._folder is None:
            return
        path = self._folder / key[:2] / key
        content = save({k: v.contiguous() for k, v in entry._asdict().items()})
        with contextlib.suppress(OSError):
            for folder in reversed(path.parents[:4]):  # From the cache's own, down.
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Flushed, since zeros left by a power cut would read as features, and mislead a draft.
            write_whole(path, content, mode=0o600)
