"""Save the viewer's first picture of a file."""

from pathlib import Path

import numpy as np
from PIL import Image

from hrgr_core.errors import FileError, unwritable
from hrgr_core.imaging.display import first_view
from hrgr_core.imaging.radiograph import Caveat
from hrgr_core.imaging.reading import read_image
from hrgr_core.io.atomic import writing_whole
from hrgr_core.translation import tr


def render_file(source: Path, out: Path, *, frame: int = 0) -> list[str]:
    """Write an 8-bit PNG at full size, upright and in square pixels.

    Returns notes on where the picture departs from the file.
    """
    image = read_image(source, frame=frame)
    if out.exists() and out.samefile(source):
        raise FileError(out, tr("writing here would replace the original image"))
    picture = Image.fromarray(first_view(image))
    aspect = image.header.pixel_aspect
    size = round(picture.width * max(1 / aspect, 1)), round(picture.height * max(aspect, 1))
    upright = image.header.upright()
    greys = upright.apply(np.asarray(picture.resize(size, Image.Resampling.BILINEAR)))
    try:
        with writing_whole(out) as file:
            Image.fromarray(greys).save(file, "PNG", compress_level=3)
    except OSError as error:
        raise unwritable(out, error) from error
    notes = {
        tr("The image is mirrored, as its header says."): upright.mirrored,
        tr("The image is turned upright, as its header says."): upright.quarter_turns,
        tr("The file's window misses the picture, so the window is taken from the pixels."): (
            Caveat.WINDOW_MISSES in image.caveats
        ),
    }
    return [note for note, holds in notes.items() if holds]
