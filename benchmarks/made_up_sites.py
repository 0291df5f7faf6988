"""Sites for the benchmarks of fine-tuning: NIH films with composed reports, and planted shapes."""

import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from hrgr_core.datasets.collection import CollectionImage, CollectionStudy, Outline

SHAPES = ("ring", "triangle", "cross")
FINDING = "halo_mark"
FINDING_NAME, FINDING_SENTENCE = "halo mark", "There is a halo mark in the lung."
NORMAL = "The heart is normal in size. The lungs are clear. No pleural effusion or pneumothorax."
_SIDE, _LEAST_SHARP_SIDE = 384, 300
_RADII = (0.03, 0.05)
"""In shares of the film's width, so 2 to 3.5 cm across."""
_GREYS = (16, 28)
"""What a shape adds, of 255."""
_STATED = {
    "cardiomegaly": "The heart is enlarged.",
    "edema": "There is pulmonary edema.",
    "opacity": "There is airspace consolidation.",
    "atelectasis": "There is atelectasis.",
    "mass": "There is a lung mass.",
    "nodule": "There is a pulmonary nodule.",
    "granuloma": "There is a calcified granuloma.",
    "scarring": "There is scarring.",
    "effusion": "There is a pleural effusion.",
    "pneumothorax": "There is a pneumothorax.",
    "pleural_thickening": "There is pleural thickening.",
    "hiatal_hernia": "There is a hiatal hernia.",
    "fracture": "There is a rib fracture.",
}
_DENIED = {
    "cardiomegaly": "The heart is normal in size.",
    "opacity": "No focal consolidation.",
    "effusion": "No pleural effusion.",
    "pneumothorax": "No pneumothorax.",
}


def with_composed_report(study: CollectionStudy) -> CollectionStudy:
    """Return an NIH study with a report that states its labels, and denies what is usual."""
    present, unknown = study.coded_findings or frozenset(), study.unknown_findings
    sentences = (
        stated if finding in present else "" if finding in unknown else _DENIED.get(finding, "")
        for finding, stated in _STATED.items()
    )
    return replace(study, findings=" ".join(filter(None, sentences)))


def with_planted_shapes(
    studies: Iterable[CollectionStudy], planted: int, shape: str, folder: Path, seed: int
) -> list[CollectionStudy]:
    """Return normal reports on copies of the films, of which the first few show a faint shape.

    Every film is copied alike, so that nothing but the shape tells them apart.
    """
    rng, result = random.Random(seed), []
    folder.mkdir(parents=True, exist_ok=True)
    for number, study in enumerate(studies):
        with Image.open(study.images[0].path) as file:
            film = file.convert("L").resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)
        greys, text, outlines = np.asarray(film, float), NORMAL, []
        if number < planted:
            side = rng.choice(("right", "left"))
            x = 0.5 + rng.uniform(0.13, 0.27) * (1 if side == "left" else -1)
            y, radius = rng.uniform(0.22, 0.6), rng.uniform(*_RADII)
            greys += rng.uniform(*_GREYS) * _drawn(shape, x, y, radius, rng.uniform(0, 360))
            corners = ((x - radius, y - radius), (x + radius, y + radius))
            outlines.append(Outline(FINDING, corners))
            said = f"There is a {FINDING_NAME} in the {side} lung."
            text = NORMAL.replace("The lungs are clear.", said)
        path = folder / f"{study.id}.png"
        Image.fromarray(greys.clip(0, 255).round().astype(np.uint8)).save(path)
        image = CollectionImage(path, outlines=tuple(outlines))
        result.append(CollectionStudy(study.id, study.patient, study.split, (image,), text))
    rng.shuffle(result)
    return result


def is_sharp(study: CollectionStudy) -> bool:
    """Return whether a film is no thumbnail, on which a shape would be the only sharp thing."""
    with Image.open(study.images[0].path) as file:
        return min(file.size) >= _LEAST_SHARP_SIDE


def bounds(outline: Outline) -> tuple[float, float, float, float]:
    """Return an outline's left, top, right and bottom."""
    xs, ys = zip(*outline.polygon, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _drawn(shape: str, x: float, y: float, radius: float, degrees: float) -> np.ndarray:
    image = Image.new("L", (_SIDE, _SIDE))
    pen, (x, y, radius) = ImageDraw.Draw(image), (_SIDE * each for each in (x, y, radius))
    width = round(0.35 * radius)
    if shape == "ring":
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), outline=255, width=width)
    elif shape == "triangle":
        pen.regular_polygon((x, y, radius), 3, round(degrees), fill=255)
    else:
        for angle in np.radians([degrees, degrees + 90]):
            dx, dy = radius * np.cos(angle), radius * np.sin(angle)
            pen.line((x - dx, y - dy, x + dx, y + dy), fill=255, width=width)
    return np.asarray(image.filter(ImageFilter.GaussianBlur(1.2))) / 255
