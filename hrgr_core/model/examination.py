"""What the model makes of a study's images, before it writes anything."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from hrgr_core.drafts import DraftWarning, WarningKind
from hrgr_core.errors import FileError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.model_input import to_model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import View
from hrgr_core.model.feature_cache import FeatureCache
from hrgr_core.model.format1 import ImageModel, ViewFeatures
from hrgr_core.model.manifest import MIN_AGE
from hrgr_core.stored_files import check_unchanged, is_stored
from hrgr_core.translation import mark

_IMAGES_REMEMBERED = 64


@dataclass(frozen=True)
class Examination:
    views: tuple[View, ...]
    warnings: tuple[DraftWarning, ...]
    features: ViewFeatures | None = None
    """Of the chest views; None where the model declines the study."""
    probabilities: Tensor | None = None
    used: tuple[int, ...] = ()
    """The positions of those views among the images."""


@dataclass(frozen=True)
class _Seen:
    header: ImageHeader
    features: ViewFeatures
    view: View | None


class Examiner:
    def __init__(self, model: ImageModel, cache: Path | None = None) -> None:
        self._model = model
        self._cache = FeatureCache(model, cache)
        # Redrafting a study then decodes nothing.
        self._remembered: OrderedDict[tuple[object, ...], _Seen] = OrderedDict()

    @torch.no_grad()
    def examine(self, images: Sequence[Path]) -> Examination:
        results = self._see(images)
        seen = [result for result in results if isinstance(result, _Seen)]
        chests = [each for each in seen if each.view is not None]
        views = tuple((r.view if isinstance(r, _Seen) else None) or View.UNKNOWN for r in results)
        lacking = mark("The draft lacks an image: {}.")
        warnings = [
            DraftWarning(WarningKind.UNREADABLE_IMAGE, lacking.format(_in_words(result)))
            for result in results
            if isinstance(result, FileError)
        ]
        if not images:
            message = mark("The study has no image.")
            warnings.append(DraftWarning(WarningKind.UNREADABLE_IMAGE, message))
        if any(s.header.age_years is not None and s.header.age_years < MIN_AGE for s in seen):
            message = mark(
                "No draft: the model was trained on adults, and the patient is under {}."
            ).format(MIN_AGE)
            return Examination(views, (*warnings, DraftWarning(WarningKind.CHILD, message)))
        warnings += _on_views(seen, chests)
        if not chests:
            return Examination(views, tuple(warnings))
        features = self._model.together([each.features for each in chests])
        probabilities = self._model.probabilities(self._model.logits(features))
        used = tuple(i for i, r in enumerate(results) if isinstance(r, _Seen) and r.view)
        return Examination(views, tuple(warnings), features, probabilities, used)

    def _see(self, images: Sequence[Path]) -> list[_Seen | FileError]:
        keys = [_identity(path) for path in images]
        results: dict[tuple[object, ...], _Seen | FileError] = {}
        headers, pictures = {}, []
        for key, path in dict(zip(keys, images, strict=True)).items():
            if key in self._remembered:
                results[key] = self._remembered.pop(key)
                continue
            try:
                check_unchanged(path)
                radiograph = read_image(path)
            except FileError as error:
                results[key] = error
            else:
                headers[key] = radiograph.header
                pictures.append(to_model_input(radiograph.bone_white()))
        for key, features in zip(headers, self._cache.features(pictures), strict=True):
            (view,) = self._model.gate(self._model.together([features]))
            results[key] = _Seen(headers[key], features, view)
        self._remembered.update({k: r for k, r in results.items() if isinstance(r, _Seen)})
        while len(self._remembered) > _IMAGES_REMEMBERED:
            self._remembered.popitem(last=False)
        return [results[key] for key in keys]


def _in_words(error: FileError) -> str:
    """The name of a workspace's copy is a hash, which tells a reader nothing."""
    return error.cause if is_stored(error.path) else str(error)


def _identity(path: Path) -> tuple[object, ...]:
    """Changes when the file does, so that one patient's features never stand for another's."""
    try:
        status = path.stat()
    except OSError:
        return (path,)
    return (path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _on_views(seen: Sequence[_Seen], chests: Sequence[_Seen]) -> list[DraftWarning]:
    found = {}
    if seen and not chests:
        found[WarningKind.NOT_CHEST] = mark("No draft: this does not look like a chest radiograph.")
    elif len(chests) < len(seen):
        found[WarningKind.NOT_CHEST] = mark(
            "The draft leaves out {} of the {} images, for not looking like a chest radiograph."
        ).format(len(seen) - len(chests), len(seen))
    if chests and all(each.view == View.LATERAL for each in chests):
        found[WarningKind.NO_FRONTAL_VIEW] = mark(
            "There is no frontal view, so expect more misses."
        )
    if any(each.header.projection == "AP" or each.header.portable for each in chests):
        found[WarningKind.AP_OR_PORTABLE] = mark(
            "AP or portable film: the heart looks larger than it is, and the model has seen few."
        )
    return [DraftWarning(kind, message) for kind, message in found.items()]
