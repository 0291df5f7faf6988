"""What the model makes of a study's images, before it writes anything."""

import math
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hrgr_core.drafts import (
    CardiothoracicRatio,
    DraftWarning,
    EvidenceMap,
    Region,
    WarningKind,
)
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import ImageFileError
from hrgr_core.imaging.header import ImageHeader, Orientation
from hrgr_core.imaging.model_input import Picture, Placement, model_input
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.io.checksums import check_unchanged, is_stored
from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.devices import to_device
from hrgr_core.model.image_model import FeatureCache, ImageModel, pooled, study_logits
from hrgr_core.model.input_check import InputCheck
from hrgr_core.model.manifest import MIN_AGE, FindingRecord
from hrgr_core.model.memory import in_batches
from hrgr_core.model.places import locate, smoothed
from hrgr_core.translation import Message

_IMAGES_REMEMBERED = 64
_IMAGES_AT_ONCE = {"cpu": 1, "cuda": 32, "mps": 8}
"""A CPU takes each alone, so that its result does not depend on the others, even in rounding."""
_EVIDENCE_SIDE = 64
_WITHOUT_SIDES = ("cardiomegaly",)


@dataclass(frozen=True)
class PreparedImage:
    """An image that is decoded, and reduced to the picture that a model takes."""

    header: ImageHeader
    picture: Picture
    placement: Placement


PreparedStudy = Sequence[PreparedImage | FileError]
"""A study's images, with the error in place of one that cannot be read."""


@dataclass(frozen=True)
class ExaminedImage:
    """What the model makes of one image by itself."""

    header: ImageHeader
    view: View | None = None
    """None for an image that the model does not use."""
    placement: Placement = field(default_factory=Placement)
    correction: Orientation = field(default_factory=Orientation)
    """How the input check turned it, beyond what its header asked for."""
    may_be_ap: bool = False
    features: Tensor = field(default_factory=lambda: torch.empty(0))
    """(256, h, w), in half precision."""
    maps: Tensor = field(default_factory=lambda: torch.empty(0))
    """(findings, rows, columns), in logits."""
    anatomy: Anatomy | None = None

    @property
    def is_labelled_ap(self) -> bool:
        """Whether the header says that the film is AP, portable or not erect."""
        header = self.header
        return header.projection == "AP" or header.portable or header.erect is False

    @property
    def is_erect_pa(self) -> bool:
        """Whether the heart appears at its true size, as far as the header and pixels tell."""
        return not self.is_labelled_ap and (self.header.projection == "PA" or not self.may_be_ap)


@dataclass(frozen=True)
class Examination:
    """What the model makes of a study: its views, the findings' probabilities and warnings."""

    views: tuple[View, ...]
    orientations: tuple[Orientation, ...]
    warnings: tuple[DraftWarning, ...]
    used: dict[int, ExaminedImage] = field(default_factory=dict)
    """The chest views, by their position among the images. Empty where the model declines."""
    probabilities: tuple[float, ...] = ()
    ratio: CardiothoracicRatio | None = None

    @property
    def features(self) -> Tensor:
        """The chest views' features, (views, 256, h, w)."""
        return torch.stack([image.features for image in self.used.values()]).float()

    @property
    def frontal(self) -> dict[int, ExaminedImage]:
        return {at: image for at, image in self.used.items() if image.view != View.LATERAL}

    @property
    def is_erect_pa(self) -> bool:
        """Whether the film is labelled or was measured as erect PA, and no view says otherwise."""
        frontal = self.frontal.values()
        is_known = self.ratio is not None or any(each.header.projection == "PA" for each in frontal)
        return is_known and all(each.is_erect_pa for each in frontal)


class Examiner(ABC):
    """Reads a study's files, and remembers them so that redrafting decodes nothing."""

    def __init__(self, side: int, device: torch.device) -> None:
        self.side = side
        """That of the pictures that it takes."""
        self._at_once = _IMAGES_AT_ONCE[device.type]
        self._remembered: OrderedDict[tuple[object, ...], ExaminedImage] = OrderedDict()

    @abstractmethod
    def picture_of(self, radiograph: Radiograph) -> tuple[Picture, Placement]:
        """Return the model's input, and where that lies in the image."""

    @abstractmethod
    def see(self, images: Sequence[PreparedImage]) -> list[ExaminedImage]:
        """Run the model on a batch of images."""

    @abstractmethod
    def probabilities(self, images: Sequence[ExaminedImage], ratio: float | None) -> Tensor:
        """Return the calibrated probability of each finding, given a study's chest views."""

    def region(
        self, examination: Examination, finding: int, record: FindingRecord
    ) -> Region | None:
        """Return where a finding shows, if the model can place it."""
        return None

    def prepare(self, path: Path) -> PreparedImage | FileError:
        """Read an image, or return why it cannot be read. Any thread may call this."""
        try:
            check_unchanged(path)
            radiograph = read_image(path)
        except FileError as error:
            # Its tracebacks hold the whole file, and many results may wait for the model.
            error.__cause__ = error.__context__ = None
            return error.with_traceback(None)
        return PreparedImage(radiograph.header, *self.picture_of(radiograph))

    @torch.no_grad()
    def examine(self, images: Sequence[Path]) -> Examination:
        """Check the images, and score the findings on those that are chest views."""
        return self._examination([self._recall_or_see(path) for path in images])

    def batches(self, studies: Iterable[PreparedStudy]) -> Iterator[list[PreparedStudy]]:
        """Yield the studies in batches that are large enough to keep the device busy."""
        waiting = iter(studies)
        while batch := list(islice(waiting, self._at_once)):
            yield batch

    @torch.no_grad()
    def examine_each(self, studies: Iterable[PreparedStudy]) -> Iterator[Examination]:
        """Examine many studies in order, a batch of images at a time."""
        for batch in self.batches(studies):
            results = iter(self._see_ordinary([*chain.from_iterable(batch)]))
            for study in batch:
                yield self._examination([next(results) for _ in study])

    def _see_ordinary(
        self, images: Sequence[PreparedImage | FileError]
    ) -> list[ExaminedImage | FileError]:
        """Return a result for each image, though the model sees only the ordinary ones."""
        ordinary = {
            at: image
            for at, image in enumerate(images)
            if isinstance(image, PreparedImage) and image.header.kind == ImageKind.ORDINARY
        }
        batches = in_batches([*ordinary.values()], self.see, self._at_once)
        seen = dict(zip(ordinary, chain.from_iterable(batches), strict=True))
        return [
            image if isinstance(image, FileError) else seen.get(at) or ExaminedImage(image.header)
            for at, image in enumerate(images)
        ]

    def _examination(self, results: Sequence[ExaminedImage | FileError]) -> Examination:
        seen = [result for result in results if isinstance(result, ExaminedImage)]
        used = {at: r for at, r in enumerate(results) if isinstance(r, ExaminedImage) and r.view}
        views = tuple(
            (used[at].view if at in used else None) or View.UNKNOWN for at in range(len(results))
        )
        orientations = tuple(map(_orientation_to_show, results))
        warnings = [
            DraftWarning(WarningKind.UNREADABLE_IMAGE, _unreadable_message(result))
            for result in results
            if isinstance(result, FileError)
        ]
        if not results:
            message = Message("The study has no image.")
            warnings.append(DraftWarning(WarningKind.UNREADABLE_IMAGE, message))
        if any(s.header.age_years is not None and s.header.age_years < MIN_AGE for s in seen):
            message = Message(
                "No draft: the model was trained on adults, and the patient is under {}.",
                (str(MIN_AGE),),
            )
            warnings.append(DraftWarning(WarningKind.CHILD, message))
            return Examination(views, orientations, tuple(warnings))
        examination = Examination(views, orientations, (*warnings, *_view_warnings(seen)), used)
        if not used:
            return examination
        ratio = _cardiothoracic_ratio(examination.frontal)
        probabilities = self.probabilities([*used.values()], ratio.ratio if ratio else None)
        return replace(examination, probabilities=tuple(probabilities.tolist()), ratio=ratio)

    def _recall_or_see(self, path: Path) -> ExaminedImage | FileError:
        key = _file_key(path)
        if key not in self._remembered:
            (seen,) = self._see_ordinary([self.prepare(path)])
            if isinstance(seen, FileError):
                return seen
            self._remembered[key] = seen
            if len(self._remembered) > _IMAGES_REMEMBERED:
                self._remembered.popitem(last=False)
        self._remembered.move_to_end(key)
        return self._remembered[key]


class MapExaminer(Examiner):
    """Examines with the input check and the image model."""

    def __init__(self, model: ImageModel, check: InputCheck, cache: Path | None = None) -> None:
        super().__init__(model.side, model.device)
        self._model = model
        self._check = check
        self._cache = FeatureCache(model, cache)

    def picture_of(self, radiograph: Radiograph) -> tuple[Picture, Placement]:
        return model_input(radiograph, self.side)

    def see(self, images: Sequence[PreparedImage]) -> list[ExaminedImage]:
        model, seen = self._model, [ExaminedImage(image.header) for image in images]
        checks = self._check.check([image.picture for image in images])
        chests = [at for at, checked in enumerate(checks) if checked.view is not None]
        if not chests:
            return seen
        turned = (checks[at].orientation.apply(images[at].picture) for at in chests)
        upright = [np.ascontiguousarray(each) for each in turned]
        features = self._cache.features(upright)
        maps = model.finding_maps(upright, to_device(features.maps, model.device).float()).cpu()
        has_anatomy = bool(model.has_anatomy)
        for row, at in enumerate(chests):
            image, checked = images[at], checks[at]
            is_measured = has_anatomy and checked.view != View.LATERAL
            seen[at] = ExaminedImage(
                image.header,
                checked.view,
                image.placement.turned(checked.orientation),
                checked.orientation,
                checked.may_be_ap,
                features.maps[row],
                maps[row],
                Anatomy.from_masks(features.masks[row]) if is_measured else None,
            )
        return seen

    def probabilities(self, images: Sequence[ExaminedImage], ratio: float | None) -> Tensor:
        by_view = pooled(torch.stack([image.maps for image in images]))
        logits = study_logits(
            by_view, [image.view or View.UNKNOWN for image in images], self._model.findings
        )
        return self._model.calibrated(logits.to(self._model.device), ratio).sigmoid()

    def region(
        self, examination: Examination, finding: int, record: FindingRecord
    ) -> Region | None:
        """Return where a finding shows, on the frontal view that shows it most."""
        frontal = examination.frontal
        if not (frontal and record.has_places):
            return None
        at = max(frontal, key=lambda position: float(pooled(frontal[position].maps[finding])))
        image = frontal[at]
        anatomy = None if record.name in _WITHOUT_SIDES else image.anatomy
        calibrated = math.log(record.threshold / (1 - record.threshold))
        stated_from = (calibrated - self._model.intercept[finding]) / self._model.slope[finding]
        place = locate(image.maps[finding], anatomy, float(stated_from))
        corners = (image.placement.to_stored(*corner) for corner in (place.box[:2], place.box[2:]))
        (left, right), (top, bottom) = (sorted(axis) for axis in zip(*corners, strict=True))
        x, y = image.placement.to_stored(*place.peak)
        # A film that looks mirrored may be dextrocardia, so which side is which is not known.
        side = None if image.correction.mirrored and place.side != "bilateral" else place.side
        box = (round(left, 4), round(top, 4), round(right, 4), round(bottom, 4))
        return Region(record.name, at, round(x, 4), round(y, 4), box, side, place.zone)


def evidence_maps(examination: Examination, findings: Collection[int]) -> list[EvidenceMap | None]:
    """Return each image's map of the findings, from 0 to 1; None for one that was not used."""
    steps = (np.arange(_EVIDENCE_SIDE) + 0.5) / _EVIDENCE_SIDE
    stored = {}
    for at, image in examination.used.items():
        probabilities = torch.stack([smoothed(image.maps[f]).sigmoid() for f in findings])
        grid = torch.tensor([[image.placement.to_picture(x, y) for x in steps] for y in steps])
        stored[at] = functional.grid_sample(
            probabilities[None], grid[None].float() * 2 - 1, align_corners=False
        )[0]
    # A map that is faint everywhere stays faint.
    peaks = torch.stack([*stored.values()]).amax((0, 2, 3)).clamp(min=0.5)[:, None, None]
    return [
        (stored[at] / peaks).amax(0).double().round(decimals=3).tolist() if at in stored else None
        for at in range(len(examination.views))
    ]


def _cardiothoracic_ratio(frontal: dict[int, ExaminedImage]) -> CardiothoracicRatio | None:
    for at, image in frontal.items():
        if image.is_erect_pa and image.anatomy and (ratio := image.anatomy.cardiothoracic_ratio):
            to_stored = image.placement.to_stored
            heart, thorax = ((to_stored(*a), to_stored(*b)) for a, b in image.anatomy.widths)
            return CardiothoracicRatio(round(ratio, 3), at, heart, thorax)
    return None


def _orientation_to_show(result: ExaminedImage | FileError) -> Orientation:
    """Return the turn by header and pixels. Only a header may mirror what the reader sees."""
    if isinstance(result, FileError):
        return Orientation()
    by_header = result.header.orientation or Orientation()
    return by_header.then(Orientation(result.correction.quarter_turns))


def _unreadable_message(error: FileError) -> Message:
    """Word the error without the name of a workspace's copy, a hash that tells a reader nothing."""
    cause = error.reason if isinstance(error, ImageFileError) else Message(error.cause)
    named = cause if is_stored(error.path) else Message("{}: {}", (str(error.path), cause))
    return Message("The draft lacks an image: {}.", (named,))


def _file_key(path: Path) -> tuple[object, ...]:
    """Return a key that changes with the file, so no patient's features stand for another's."""
    try:
        status = path.stat()
    except OSError:
        return (path,)
    return (path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _view_warnings(seen: Sequence[ExaminedImage]) -> list[DraftWarning]:
    ordinary = [each for each in seen if each.header.kind == ImageKind.ORDINARY]
    chests = [each for each in ordinary if each.view]
    found = {}
    if seen and not ordinary:
        found[WarningKind.NOT_FOR_READING] = Message(
            "No draft: the study has only raw or dual-energy images, which the model cannot read."
        )
    elif len(ordinary) < len(seen):
        found[WarningKind.NOT_FOR_READING] = Message(
            "The draft leaves out {} of the {} images, for being raw or dual-energy images.",
            (str(len(seen) - len(ordinary)), str(len(seen))),
        )
    if ordinary and not chests:
        found[WarningKind.NOT_CHEST] = Message(
            "No draft: this does not look like a chest radiograph."
        )
    elif len(chests) < len(ordinary):
        found[WarningKind.NOT_CHEST] = Message(
            "The draft leaves out {} of the {} images, for not looking like a chest radiograph.",
            (str(len(ordinary) - len(chests)), str(len(seen))),
        )
    if chests and all(each.view == View.LATERAL for each in chests):
        found[WarningKind.NO_FRONTAL_VIEW] = Message(
            "There is no frontal view, so the model rules out no grave finding."
        )
    frontal = [each for each in chests if each.view != View.LATERAL]
    if any(each.is_labelled_ap for each in frontal):
        found[WarningKind.AP_OR_PORTABLE] = Message(
            "AP or portable film: the heart looks larger than it is, so it was not measured."
        )
    elif not all(each.is_erect_pa for each in frontal):
        found[WarningKind.AP_OR_PORTABLE] = Message(
            "This may be an AP film, on which the heart looks larger, so it was not measured."
        )
    if any(each.correction.quarter_turns for each in chests):
        found[WarningKind.TURNED] = Message(
            "An image was stored sideways or upside down, and has been turned upright."
        )
    if any(each.correction.mirrored for each in chests):
        found[WarningKind.LOOKS_MIRRORED] = Message(
            "The film looks mirrored, or this is dextrocardia. Check its side marker; the draft "
            "names no side."
        )
    return [DraftWarning(kind, message) for kind, message in found.items()]
