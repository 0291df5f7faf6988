"""Save the viewer's first picture of a file."""

from pathlib import Path

from PIL import Image

from hrgr_core.errors import FileError, unwritable
from hrgr_core.imaging.display import first_view
from hrgr_core.imaging.reading import read_image
from hrgr_core.translation import tr


def render_file(source: Path, out: Path, *, frame: int = 0) -> None:
    """Write an 8-bit PNG at full size, stretched to square pixels where the file's are not."""
    image = read_image(source, frame=frame)
    if out.exists() and out.samefile(source):
        raise FileError(out, tr("writing here would replace the original image"))
    picture = Image.fromarray(first_view(image))
    aspect = image.header.pixel_aspect
    size = round(picture.width * max(1 / aspect, 1)), round(picture.height * max(aspect, 1))
    try:
        picture.resize(size, Image.Resampling.BILINEAR).save(out, "PNG", compress_level=3)
    except OSError as error:
        raise unwritable(out, error) from error
