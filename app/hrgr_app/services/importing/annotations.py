"""Storing the annotations that come with a collection's images."""

from collections.abc import Sequence
from functools import lru_cache
from uuid import NAMESPACE_OID, uuid5

from hrgr_app.services.importing.filing import IncomingImage
from hrgr_app.services.importing.result import ImportResult
from hrgr_core.annotations import Annotation, clamp_to_image
from hrgr_core.datasets.collection import CollectionAnnotation, CollectionImage
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.nlp.findings import FINDINGS, all_findings
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import all_languages, language_of
from hrgr_core.translation import tr
from hrgr_db import annotations, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Status, Study

# Other tools round their coordinates, so a box may overhang the image by this part of its size.
_OVERHANG = 0.02


def add_annotations(
    tx: Transaction,
    study: Study,
    images: Sequence[CollectionImage],
    files: Sequence[IncomingImage],
    result: ImportResult,
) -> None:
    """Add each image's annotations, unless they are here already. `files` are in the same order.

    A study that is signed takes only those that are tied to a finding, and only for training.
    """
    if study.status is Status.REMOVED or not any(image.annotations for image in images):
        return
    ids = {each.instance.pixel_hash: each.id for each in studies.images_of(tx, study.id)}
    known = {each.annotation.uid for each in annotations.of_study(tx, study.id)}
    is_signed = study.status is Status.SIGNED
    for image, incoming in zip(images, files, strict=False):
        image_id, header = ids.get(incoming.instance.pixel_hash), incoming.header
        if incoming.error or header is None or image_id is None:
            continue
        for mark in image.annotations:
            if not _lies_on(mark, header):
                problem = tr(
                    "an annotation was left out, since its points are not pixels of this image"
                )
                result.warn(study.id, image.path, problem)
                continue
            uid = uuid5(NAMESPACE_OID, f"{image_id} {mark.kind} {mark.points} {mark.label}").hex
            named = (_finding_named(each, all_findings()) for each in (mark.finding, mark.label))
            finding = next(filter(None, named), "")
            if mark.finding and not finding:
                problem = tr("an annotation is tied to “{}”, which is not a finding here")
                result.warn(study.id, image.path, problem.format(mark.finding))
            if uid in known or (is_signed and not finding):
                continue
            known.add(uid)
            points = tuple(clamp_to_image(point, header) for point in mark.points)
            new = Annotation(
                image_id,
                mark.kind,
                points,
                mark.label,
                mark.sentence,
                uid=uid,
                finding=finding,
                for_training=is_signed,
            )
            annotations.put(tx, study.id, new, None, is_deleted=False)
            result.new_annotations += 1


def _lies_on(mark: CollectionAnnotation, header: ImageHeader) -> bool:
    """Return whether the points are in the image's pixels, and not in fractions or another size."""
    is_inside = all(
        -_OVERHANG <= value / size <= 1 + _OVERHANG
        for point in mark.points
        for value, size in zip(point, (header.columns, header.rows), strict=True)
    )
    return is_inside and max(map(max, mark.points)) > 1


@lru_cache(maxsize=1000)
def _finding_named(name: str, known: tuple[str, ...]) -> str:
    """Return the finding that has this key or name, or else the only one that the words state."""
    words = name.replace("_", " ")
    for finding in known:
        names = (finding.replace("_", " "), *(e.finding_name(finding) for e in all_languages()))
        if words.casefold() in map(str.casefold, names):
            return finding
    stated = stated_findings(words, language_of(words))
    # A site's finding may be a kind of a built-in one, and its name then states both.
    narrowest = stated.difference(FINDINGS) or stated
    return min(narrowest) if len(narrowest) == 1 else ""
