"""Image features on disk, by pixels and encoder, so that the CNN sees each picture once."""

import contextlib
import hashlib
import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load, save

from hrgr_core.ml.vision.encoder import ViewFeatures
from hrgr_core.ml.vision.image_model import ImageModel
from hrgr_core.ml.weights import fingerprint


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
        partial = path.with_name(f"{key}.{uuid.uuid4().hex}")
        with contextlib.suppress(OSError):
            try:
                for folder in reversed(path.parents[:4]):  # From the cache's own, down.
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                partial.touch(mode=0o600)
                partial.write_bytes(save({k: v.contiguous() for k, v in entry._asdict().items()}))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
