"""The parts of a DICOM image that are not picture: padding, shutters and collimation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.radiograph import Box

_Mask = NDArray[np.bool_]


def hidden_parts(stored: NDArray[Any], fields: Fields) -> _Mask | None:
    rows, columns = stored.shape
    shapes = {shape.strip() for shape in fields.text("ShutterShape").split("\\")}
    masks = [_padding(stored, fields), *(_shutter(s, fields, rows, columns) for s in shapes)]
    # A shutter that covers everything is a mistake, and must not cancel the other masks.
    usable = [mask for mask in masks if mask is not None and not mask.all()]
    return np.logical_or.reduce(usable) if usable else None


def collimator_box(fields: Fields, rows: int, columns: int) -> Box | None:
    """Return the bounds of the collimator's opening (PS3.3 C.8.7.3), if the header gives one."""
    shapes = {shape.strip() for shape in fields.text("CollimatorShape").split("\\")}
    # Each is the first and last open column and row, counted from 1.
    openings: list[tuple[float, float, float, float]] = [(1, 1, columns, rows)]
    if "RECTANGULAR" in shapes:
        # Unlike a shutter's, these edges are the first columns and rows that are covered.
        openings.append(
            (
                fields.decimal("CollimatorLeftVerticalEdge", 0) + 1,
                fields.decimal("CollimatorUpperHorizontalEdge", 0) + 1,
                fields.decimal("CollimatorRightVerticalEdge", columns + 1) - 1,
                fields.decimal("CollimatorLowerHorizontalEdge", rows + 1) - 1,
            )
        )
    centre = fields.decimals("CenterOfCircularCollimator")
    radius = fields.decimal("RadiusOfCircularCollimator", 0)
    if "CIRCULAR" in shapes and len(centre) == 2 and radius > 0:
        y, x = centre
        openings.append((x - radius, y - radius, x + radius, y + radius))
    vertices = fields.decimals("VerticesOfThePolygonalCollimator")
    if "POLYGONAL" in shapes and len(vertices) >= 6:
        ys, xs = vertices[::2], vertices[1::2]
        openings.append((min(xs), min(ys), max(xs), max(ys)))
    lefts, tops, rights, bottoms = zip(*openings, strict=True)
    box = int(max(lefts)) - 1, int(max(tops)) - 1, int(min(rights)), int(min(bottoms))
    is_empty = box[0] >= box[2] or box[1] >= box[3]
    return None if is_empty or box == (0, 0, columns, rows) else box


def _padding(stored: NDArray[Any], fields: Fields) -> _Mask | None:
    value = fields.integer("PixelPaddingValue")
    if value is None:
        return None
    limit = fields.integer("PixelPaddingRangeLimit")
    # Files mix up US and SS here, so the bits are read as the pixels' own type.
    as_pixels = np.array([value, value if limit is None else limit]).astype(
        np.int16 if stored.dtype.kind == "i" else np.uint16
    )
    padding = (stored >= as_pixels.min()) & (stored <= as_pixels.max())
    # Only what reaches an edge: inside the body the same value is saturated metal or lung.
    from_edges: _Mask = np.zeros_like(padding)
    for axis in (0, 1):
        from_edges |= np.logical_and.accumulate(padding, axis)
        from_edges |= np.flip(np.logical_and.accumulate(np.flip(padding, axis), axis), axis)
    return from_edges


def _shutter(shape: str, fields: Fields, rows: int, columns: int) -> _Mask | None:
    """What one shape covers. DICOM counts from 1, and gives a point's row first."""
    row, column = np.ogrid[1 : rows + 1, 1 : columns + 1]
    if shape == "RECTANGULAR":
        left = fields.decimal("ShutterLeftVerticalEdge", 1)
        right = fields.decimal("ShutterRightVerticalEdge", columns)
        upper = fields.decimal("ShutterUpperHorizontalEdge", 1)
        lower = fields.decimal("ShutterLowerHorizontalEdge", rows)
        return np.asarray(((column < left) | (column > right)) | ((row < upper) | (row > lower)))
    centre = fields.decimals("CenterOfCircularShutter")
    radius = fields.decimal("RadiusOfCircularShutter", 0)
    if shape == "CIRCULAR" and len(centre) == 2 and radius > 0:
        return np.asarray((column - centre[1]) ** 2 > radius**2 - (row - centre[0]) ** 2)
    vertices = fields.decimals("VerticesOfThePolygonalShutter")
    if shape == "POLYGONAL" and len(vertices) >= 6:
        corners = [(x - 1, y - 1) for y, x in zip(vertices[::2], vertices[1::2], strict=False)]
        covered = Image.new("L", (columns, rows), 1)
        ImageDraw.Draw(covered).polygon(corners, fill=0)
        return np.asarray(covered).astype(np.bool_)
    return None
