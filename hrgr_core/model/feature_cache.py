"""Image features on disk, by picture and weights, so that the encoder sees each picture once."""

import contextlib
import hashlib
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from hrgr_core.imaging.model_input import Picture
from hrgr_core.io.atomic import write_whole
from hrgr_core.model.image_model import Features, ImageModel
from hrgr_core.model.weights import fingerprint


class FeatureCache:
    """Only ever saves time: an entry that cannot be read or written is computed again."""

    def __init__(self, model: ImageModel, folder: Path | None) -> None:
        self._model = model
        # Without the finding head, so that a model in which only that was tuned shares the entries.
        layers = nn.ModuleList([model.encoder, model.pyramid, model.anatomy])
        self._folder = folder and folder / "features" / f"{fingerprint(layers)}-{model.side}"

    def features(self, picture: Picture) -> Features:
        """Return the features of one picture, in half precision on the CPU."""
        key = hashlib.sha256(picture.tobytes()).hexdigest()
        entry = self._read(key)
        if entry is None:
            entry = Features(*(p.half().cpu().contiguous() for p in self._model.encode([picture])))
            self._write(key, entry)
        return entry

    def _read(self, key: str) -> Features | None:
        if self._folder is None:
            return None
        try:
            return Features(**load((self._folder / key[:2] / key).read_bytes()))
        except (OSError, SafetensorError, TypeError):
            return None

    def _write(self, key: str, entry: Features) -> None:
        if self._folder is None:
            return
        path = self._folder / key[:2] / key
        with contextlib.suppress(OSError):
            for folder in reversed(path.parents[:4]):  # From the cache's own, down.
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Flushed, since zeros left by a power cut would read as features, and mislead a draft.
            write_whole(path, save(entry._asdict()))
