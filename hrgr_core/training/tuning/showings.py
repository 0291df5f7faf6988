"""What the image model is shown in fine-tuning: whole films, and mosaics of annotated places.

A small finding fills a hundredth of its film, so a step on the whole film teaches little about it.
A mosaic packs nine places into the cost of one film: annotated ones, and the same places on films
without the finding.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrgr_core.imaging.model_input import Picture
from hrgr_core.imaging.views import View
from hrgr_core.training.data import PLANE_SIDE, Film, Plane
from hrgr_core.training.tuning.studies import LabelTable

TILES_ACROSS = 3
_CASE_SHARE, _MOST_REPEATS, _MARKED_REPEATS = 0.3, 4.0, 1.5
_LATERAL_SHARE = 0.5
_LARGEST_TILED, _LEAST_TILED_REGIONS = 0.25, 5
_MOSAIC_SHARE_OF_NEW, _MOSAIC_SHARE_OF_KNOWN = 0.5, 0.04
_TILE_SHIFT, _CONTROL_SCATTER = 0.09, 0.1
"""In shares of a film's width."""


class WholeFilm(NamedTuple):
    """A film, with a target and a weight for each finding."""

    film: Film
    targets: NDArray[np.float32]
    weights: NDArray[np.float32]


class Tile(NamedTuple):
    """A place on a film, which shows one finding or is known not to."""

    picture: Picture
    centre: tuple[float, float]
    finding: int
    region: Plane | None


class Mosaic(NamedTuple):
    """The tiles that are shown as one picture."""

    tiles: tuple[Tile, ...]


Showing = WholeFilm | Mosaic


def pictures_of(showing: Showing) -> list[Picture]:
    """Return the pictures that a showing is made from."""
    if isinstance(showing, Mosaic):
        return [tile.picture for tile in showing.tiles]
    return [showing.film.picture]


def draw_showings(
    films: Sequence[tuple[Film, ...]],
    labels: LabelTable,
    findings: Sequence[str],
    taught: NDArray[np.bool_],
    is_new: NDArray[np.bool_],
    count: int,
    seed: int,
) -> list[Showing]:
    """Draw so many showings from the studies' films. Cases and annotated films come more often.

    `taught` and `is_new` say of each finding whether its labels are learned, and whether the model
    has no map of it yet.
    """
    random = np.random.default_rng(seed)
    whole, repeats = _whole_films(films, labels, findings, taught, is_new)
    places = {at: _small_regions(whole, findings[at], at) for at in np.flatnonzero(taught).tolist()}
    controls = {
        at: [w.film for w in whole if w.weights[at] and not w.targets[at]]
        for at, own in places.items()
        if own
    }
    tiled = [at for at, own in controls.items() if own]
    shares = np.where(is_new[tiled], _MOSAIC_SHARE_OF_NEW, _MOSAIC_SHARE_OF_KNOWN)
    mosaics = round(count * min(shares.sum(), _MOSAIC_SHARE_OF_NEW))

    def tile() -> Tile:
        finding = int(random.choice(tiled, p=shares / shares.sum()))
        case = places[finding][random.integers(len(places[finding]))]
        x, y = case.centre + random.uniform(-_TILE_SHIFT, _TILE_SHIFT, 2)
        if random.random() < 0.5:
            return case._replace(centre=(x, y))
        x, y = random.normal((x, y), _CONTROL_SCATTER).clip(0.15, 0.85)
        control = controls[finding][random.integers(len(controls[finding]))]
        return Tile(control.picture, (x, y), finding, None)

    # Evenly spaced draws give each film its share as nearly as the count allows.
    plain = count - mosaics
    steps = (np.arange(plain) + random.random()) * repeats.sum() / max(plain, 1)
    drawn = random.permutation(np.searchsorted(repeats.cumsum(), steps))
    return [
        *(whole[at] for at in drawn),
        *(Mosaic(tuple(tile() for _ in range(TILES_ACROSS**2))) for _ in range(mosaics)),
    ]


def _whole_films(
    films: Sequence[tuple[Film, ...]],
    labels: LabelTable,
    findings: Sequence[str],
    taught: NDArray[np.bool_],
    is_new: NDArray[np.bool_],
) -> tuple[list[WholeFilm], NDArray[np.floating]]:
    """Return each film with its study's labels, and how often it is to be shown, relatively."""
    is_case = (labels.truth == 1) & taught
    boosts = (_CASE_SHARE / is_case.mean(0).clip(min=1e-6)).clip(1, _MOST_REPEATS)
    whole, repeats = [], []
    for own, cases, weights in zip(films, is_case, labels.weights * taught, strict=True):
        has_frontal = any(film.view != View.LATERAL for film in own)
        for film in own:
            is_marked = cases & np.array([name in film.regions for name in findings])
            regions = {name: film.regions[name] for name in compress(findings, is_marked)}
            share, often = np.ones(len(findings)), max((boosts * cases).max(), 1)
            if film.view == View.LATERAL and has_frontal and not regions:
                # Nothing says that a new finding shows from the side.
                share, often = _LATERAL_SHARE * ~(cases & is_new), _LATERAL_SHARE
            if regions:
                often *= _MARKED_REPEATS
            film_weights = np.where(is_marked, 1, weights * share).astype(np.float32)
            shown = replace(film, regions=regions)
            whole.append(WholeFilm(shown, cases.astype(np.float32), film_weights))
            repeats.append(often)
    return whole, np.array(repeats, float)


def _small_regions(whole: Sequence[WholeFilm], name: str, finding: int) -> list[Tile]:
    """Return a tile on each small region of a finding, or none if it is mostly large.

    A large finding is told by where it lies in the chest, which a tile does not show.
    """
    marked = [each.film for each in whole if name in each.film.regions]
    tiles = []
    for film in marked:
        region = film.regions[name]
        ys, xs = (each / PLANE_SIDE for each in region.nonzero())
        if max(np.ptp(xs), np.ptp(ys)) <= _LARGEST_TILED:
            tiles.append(Tile(film.picture, (float(xs.mean()), float(ys.mean())), finding, region))
    return tiles if len(tiles) >= max(_LEAST_TILED_REGIONS, len(marked) / 2) else []
