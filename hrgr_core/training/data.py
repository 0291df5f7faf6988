"""The training example, and reading collections into examples."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from torch.utils.data import DataLoader, Dataset

from hrgr_core.datasets.collection import (
    Collection,
    CollectionImage,
    CollectionStudy,
    Outline,
    has_findings_in,
    split_sections,
    true_findings,
)
from hrgr_core.errors import FileError
from hrgr_core.imaging.model_input import Picture, Placement, model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.model.settings import LabelSource
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.translation import tr

PLANE_SIDE = 128
Plane = NDArray[np.uint8]
"""A region of a picture, `PLANE_SIDE` square: 255 inside, and 0 outside."""

_STAGE = "Reading images"
_MASK_GREYS = (80, 160, 240)
_SMALL_FILM = 200
_FILMS_A_WORKER, _MOST_WORKERS = 500, 16


@dataclass(frozen=True)
class Film:
    """One image of a training example, with what is known to be on it."""

    picture: Picture
    view: View
    projection: str = ""
    is_small: bool = False
    """Its file has so few pixels that it is visibly blurred."""
    regions: Mapping[str, Plane] = field(default_factory=dict)
    """By finding, where radiologists outlined it."""
    complete: frozenset[str] = frozenset()
    """The findings that show nowhere but in their regions."""
    masks: Plane | None = None
    """(3, side, side): the right lung, the left lung and the heart."""


@dataclass(frozen=True)
class Example:
    """A study as every stage of training takes it: images, labels, regions and text."""

    study: CollectionStudy
    films: tuple[Film, ...]
    labels: Mapping[str, bool]
    """A finding that is missing here is unknown, never absent."""
    terms: frozenset[str] = frozenset()
    """Further labels of its collection, learned only because they shape the features."""
    collection: int = 0


@dataclass(frozen=True)
class Corpus:
    """The train and val examples of some collections. The test split is never read."""

    path: Path
    train: list[Example]
    val: list[Example]

    def digest(self) -> str:
        """Return a hash of all that the image stages learn from, to name their checkpoints."""
        digest = hashlib.sha256()
        for example in (*self.train, *self.val):
            study = example.study
            said = (study.split, study.expert_labels, example.labels, sorted(example.terms))
            digest.update(repr(said).encode())
            for film in example.films:
                digest.update(repr((film.view, film.projection, sorted(film.regions))).encode())
                for pixels in (film.picture, *film.regions.values(), film.masks):
                    # Every fourth row tells pictures apart, at a quarter of the cost.
                    digest.update(b"" if pixels is None else pixels[..., ::4, :].tobytes())
        return digest.hexdigest()


class PictureStore:
    """Keeps pictures in a nameless file, since a large collection's outgrow memory."""

    def __init__(self, most: int, side: int, folder: Path | None) -> None:
        """The file is made in `folder`, or else among the system's temporary files."""
        with tempfile.TemporaryFile(dir=folder) as scratch:
            self._free = iter(np.memmap(scratch, np.uint8, "w+", shape=(1 + most, side, side)))

    def keep(self, picture: Picture) -> Picture:
        """Return a copy of the picture that is mapped onto the file."""
        kept = np.asarray(next(self._free))
        kept[:] = picture
        return kept


def load_corpus(
    collections: Sequence[Collection],
    language: Language,
    labels: LabelSource,
    side: int,
    folder: Path,
    on_progress: OnProgress,
) -> Corpus:
    """Read the collections' films at `side` pixels, into a nameless file in `folder`.

    `labels` applies to the first collection. The others are labelled by their codes if they can.
    """
    studies = [
        (number, split_sections(study, language))
        for number, collection in enumerate(collections)
        for name in ("train", "val")
        for study in collection.split(name)
    ]
    by_codes = [_uses_codes(each, "auto" if n else labels) for n, each in enumerate(collections)]
    films = read_films([image for _, study in studies for image in study.images], side, folder)
    examples = []
    for done, (number, study) in enumerate(studies, 1):
        results = [next(films) for _ in study.images]
        for failure in (each for each in results if isinstance(each, str)):
            on_progress(Progress(_STAGE, done, len(studies), f"left out {failure}"))
        own = _with_projections([each for each in results if isinstance(each, Film)])
        written_in = language_of(study.findings or study.impression, language)
        present = true_findings(study, written_in, by_codes=by_codes[number])
        unknown = study.unknown_findings if by_codes[number] else frozenset()
        known = {} if present is None else {f: f in present for f in FINDINGS if f not in unknown}
        terms = study.code_terms if by_codes[number] else frozenset()
        examples.append(Example(study, own, known, terms, number))
        on_progress(Progress(_STAGE, done, len(studies)))
    on_progress(Progress(_STAGE, len(studies), len(studies), _skipped(examples, language)))
    train, val = (
        [example for example in examples if example.films and example.study.split == name]
        for name in ("train", "val")
    )
    return Corpus(collections[0].path, train, val)


def read_films(images: Sequence[CollectionImage], side: int, folder: Path) -> Iterator[Film | str]:
    """Yield each image's film, or why it cannot be used, in order. Its picture lies on disk."""
    store = PictureStore(len(images), side, folder)
    workers = min(len(images) // _FILMS_A_WORKER, os.cpu_count() or 1, _MOST_WORKERS)
    loader = DataLoader(
        _FilmReader(images, side), 32, num_workers=workers if workers > 1 else 0, collate_fn=list
    )
    for result in (result for batch in loader for result in batch):
        if isinstance(result, Film):
            result = replace(result, picture=store.keep(result.picture))
        yield result


class _FilmReader(Dataset[Film | str]):
    def __init__(self, images: Sequence[CollectionImage], side: int) -> None:
        self._images = images
        self._side = side

    def __len__(self) -> int:
        return len(self._images)

    def __getitem__(self, index: int) -> Film | str:
        try:
            return _read_film(self._images[index], self._side)
        except FileError as error:
            return str(error)


def _read_film(image: CollectionImage, side: int) -> Film:
    radiograph = read_image(image.path)
    header = radiograph.header
    if header.kind != ImageKind.ORDINARY:
        raise FileError(image.path, tr("it is a raw or dual-energy image"))
    picture, placement = model_input(radiograph, side)
    return Film(
        picture,
        header.view if image.view == View.UNKNOWN else image.view,
        image.projection or header.projection,
        min(header.rows, header.columns) < _SMALL_FILM,
        drawn_regions(image.outlines, placement),
        frozenset(outline.finding for outline in image.outlines if outline.complete),
        _read_masks(image.masks, placement) if image.masks else None,
    )


def drawn_regions(outlines: Sequence[Outline], placement: Placement) -> dict[str, Plane]:
    """Return, by finding, what the outlines cover of the picture that lies at `placement`."""
    findings = sorted({outline.finding for outline in outlines})
    return {f: _drawn([o for o in outlines if o.finding == f], placement) for f in findings}


def _drawn(outlines: Sequence[Outline], placement: Placement) -> Plane:
    large = 4 * PLANE_SIDE
    image = Image.new("L", (large, large))
    for outline in outlines:
        corners = [placement.to_picture(*corner) for corner in outline.polygon]
        if len(corners) > 1:
            ImageDraw.Draw(image).polygon([(x * large, y * large) for x, y in corners], fill=255)
    return np.asarray(image.reduce(4))


def _read_masks(path: Path, placement: Placement) -> Plane:
    try:
        with Image.open(path) as file:
            greys = np.asarray(file.convert("L"), dtype=int)
    except OSError as error:
        raise FileError(path, tr("it is not a picture of masks")) from error
    box = np.multiply(placement.box, [greys.shape[1], greys.shape[0]] * 2)
    planes = [
        Image.fromarray(np.where(abs(greys - grey) < 40, 255, 0).astype(np.uint8)).resize(
            (PLANE_SIDE, PLANE_SIDE), Image.Resampling.BOX, tuple(box)
        )
        for grey in _MASK_GREYS
    ]
    return np.stack([placement.orientation.apply(np.asarray(plane)) for plane in planes])


def _with_projections(films: Sequence[Film]) -> tuple[Film, ...]:
    """Take a frontal film with a lateral beside it as PA, since a bedside study has no lateral."""
    has_lateral = any(film.view == View.LATERAL for film in films)
    return tuple(
        replace(film, projection="PA")
        if has_lateral and film.view == View.FRONTAL and not film.projection
        else film
        for film in films
    )


def _uses_codes(collection: Collection, labels: LabelSource) -> bool:
    coded = any(study.coded_findings is not None for study in collection.studies)
    if labels == "codes" and not coded:
        cause = "it has no codes, so its labels must come from its reports"
        raise FileError(collection.path, cause)
    return coded and labels != "reports"


def _skipped(examples: Sequence[Example], language: Language) -> str:
    reasons: Counter[str] = Counter()
    for example in examples:
        if not example.films:
            reasons["have no readable image, and are skipped"] += 1
            continue
        if not example.labels and all(film.masks is None for film in example.films):
            reasons["have no labels, so the encoder skips them"] += 1
        if example.collection:
            continue
        if not language.sentences(example.study.findings):
            reasons["have no findings section, so the agent skips them"] += 1
        elif not has_findings_in(language, example.study):
            reasons["are in another language, so the agent skips them"] += 1
    counts = "".join(f"; {count} {reason}" for reason, count in sorted(reasons.items()))
    return f"{len(examples)} train and val studies{counts}"
