"""What a model says of other hospitals' films, and whether the file format changes it.

    python -m benchmarks.other_films FILE_OR_FOLDER... [--model DIR]

Each film that the model accepts is saved again as a full-size MONOCHROME1 DICOM file, and as JPEGs
of 256 pixels in several common ways. Every JPEG should get the findings that the DICOM file gets.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.figures import judged, report
from hrgr_app.services.folders import PICTURE_SUFFIXES
from hrgr_core.drafts import Draft
from hrgr_core.imaging.reading import read_image
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_resources import STARTER_MODEL
from tests.support.images import write_dicom

JPEGS = {
    "quality 95, Lanczos": (95, Image.Resampling.LANCZOS),
    "quality 90, bilinear": (90, Image.Resampling.BILINEAR),
    "quality 75, bicubic": (75, Image.Resampling.BICUBIC),
}


def drafts_by_format(drafter: Drafter, film: Path, folder: Path) -> tuple[Draft, dict[str, Draft]]:
    pixels = read_image(film).bone_white().astype(float)
    grey = (pixels - pixels.min()) / np.ptp(pixels)
    inverse = (4095 * (1 - grey)).round().astype(np.uint16)
    dicom = write_dicom(folder / "film.dcm", inverse, PhotometricInterpretation="MONOCHROME1")
    picture, small = Image.fromarray((255 * grey).round().astype(np.uint8)), {}
    for name, (quality, resampling) in JPEGS.items():
        path = folder / f"{quality}.jpg"
        picture.resize((256, 256), resampling).save(path, quality=quality)
        small[name] = drafter.draft([path])
    return drafter.draft([dicom]), small


def largest_change(one: Draft, other: Draft) -> float:
    return max(abs(p - other.probabilities.get(name, 0)) for name, p in one.probabilities.items())


def films_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(f for f in path.rglob("*") if f.suffix.lower() in (*PICTURE_SUFFIXES, ".dcm"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("films", type=Path, nargs="+")
    parser.add_argument("--model", type=Path, default=STARTER_MODEL)
    options = parser.parse_args()
    drafter = Drafter(load_model(options.model))
    same: dict[str, list[bool]] = defaultdict(list)
    changes: dict[str, list[float]] = defaultdict(list)
    for film in (film for path in options.films for film in films_in(path)):
        draft = drafter.draft([film])
        if draft.declined:
            print(f"{film.name}: {draft.warnings[-1].message}")
            continue
        found = [f"{name} {draft.probabilities[name]:.0%}" for name in draft.described]
        print(f"{film.name}: {draft.views[0].value}; {', '.join(found) or 'no finding'}")
        with tempfile.TemporaryDirectory() as folder:
            full, small = drafts_by_format(drafter, film, Path(folder))
        for name, each in small.items():
            same[name].append(each.described == full.described and not each.declined)
            changes[name].append(largest_change(full, each))
            if not same[name][-1]:
                print(f"    {name}: {each.described}, against {full.described}")
    return report(
        judged(
            f"The same findings from a JPEG of {name}",
            f"{sum(agreed)} of {len(agreed)}",
            "all",
            all(agreed),
            f"largest change of a probability: median {np.median(changes[name]):.3f}, "
            f"at most {max(changes[name]):.3f}",
        )
        for name, agreed in same.items()
    )


if __name__ == "__main__":
    sys.exit(main())
