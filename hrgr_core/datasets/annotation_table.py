"""The annotations.csv beside a site's table, in the form that the research export writes."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hrgr_core.annotations import MAX_LABEL_LENGTH, AnnotationKind, Point
from hrgr_core.datasets.assembly import files_by_name
from hrgr_core.datasets.collection import CollectionAnnotation, CollectionStudy
from hrgr_core.errors import FileError
from hrgr_core.io.tables import Row, read_table
from hrgr_core.templates.files import from_cell, normalise_label
from hrgr_core.translation import tr

FILE_NAME = "annotations.csv"
COLUMNS = ("image", "kind", "points")
_MOST_ROWS_NAMED = 20


def with_annotations(
    table: Path, studies: Sequence[CollectionStudy], find_image: Callable[[str], Path]
) -> tuple[list[CollectionStudy], list[str]]:
    """Give the studies' images the annotations beside `table`, and warn of those left out.

    A fault in the annotations never keeps the reports out. `find_image` resolves a cell to a file.
    """
    path = files_by_name([table.parent]).get(FILE_NAME)
    if path is None or path == table:
        return list(studies), []
    try:
        rows = read_table(path, COLUMNS).rows
    except FileError as error:
        return list(studies), [tr("No annotations were read from {}").format(error)]
    owners = defaultdict(list)
    for study in studies:
        for image in study.images:
            owners[image.path].append(study.id)
    found, warnings = defaultdict(list), []
    for row in rows:
        try:
            file = find_image(row.filled("image"))
            found[_owner(row, owners.get(file, ())), file].append(_annotation(row))
        except FileError as error:
            warnings.append(tr("An annotation was left out: {}").format(error))
    if (others := len(warnings) - _MOST_ROWS_NAMED) > 0:
        more = tr("Other annotations that were left out: {}.").format(others)
        warnings[_MOST_ROWS_NAMED:] = [more]

    def annotated(study: CollectionStudy) -> CollectionStudy:
        images = (replace(i, annotations=tuple(found[study.id, i.path])) for i in study.images)
        return replace(study, images=tuple(images))

    return list(map(annotated, studies)), warnings


def _owner(row: Row, candidates: Sequence[str]) -> str:
    """Return the study whose image a row names. A spreadsheet may have dropped the id's zeros."""
    named = from_cell(row["study"]).removesuffix(".0").lstrip("0")
    fitting = [each for each in candidates if named in ("", each.removesuffix(".0").lstrip("0"))]
    if len(fitting) != 1:
        raise row.error(tr("has the image {}, which is not its study's").format(row["image"]))
    return fitting[0]


def _annotation(row: Row) -> CollectionAnnotation:
    try:
        kind = AnnotationKind(normalise_label(row["kind"]))
    except ValueError:
        cause = tr("has the kind {}; use one of {}")
        raise row.error(cause.format(repr(row["kind"]), ", ".join(AnnotationKind))) from None
    points = _points(row["points"])
    if len(points) != kind.point_count:
        cause = tr("needs {} points, each a column and a row, as in [[10, 20], [30, 40]]")
        raise row.error(cause.format(kind.point_count))
    label = " ".join(from_cell(row["label"]).split())[:MAX_LABEL_LENGTH]
    return CollectionAnnotation(kind, points, label, from_cell(row["sentence"]), row["finding"])


def _points(cell: str) -> tuple[Point, ...]:
    """Return the points in a cell, or none if it holds anything else."""
    try:
        points = tuple((x + 0.0, y + 0.0) for x, y in json.loads(cell))
    except (ValueError, TypeError, OverflowError, RecursionError):
        return ()
    return points if all(math.isfinite(value) for point in points for value in point) else ()
