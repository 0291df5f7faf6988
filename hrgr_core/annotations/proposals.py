"""What a draft says of each image: which way is up, and marks for the reader to take."""

from dataclasses import dataclass
from uuid import NAMESPACE_OID, uuid5

from hrgr_core.annotations.annotation import LONGEST_LABEL, Annotation, Kind, Point
from hrgr_core.annotations.geometry import inside
from hrgr_core.drafts import Draft
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.orientation import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.nlp.language import Language


@dataclass(frozen=True)
class Proposal:
    """A region or calipers of the model's. Nothing stores or exports it until it is taken."""

    annotation: Annotation
    finding: str = ""
    """Empty for the calipers of the cardiothoracic ratio."""
    is_open: bool = False


def proposals_on(
    draft: Draft, image_id: int, header: ImageHeader, language: Language
) -> list[Proposal]:
    """Return what the draft marks on one image. `language` is that of the report."""
    if image_id not in draft.image_ids:
        return []
    position = draft.image_ids.index(image_id)

    def annotation(name: str, kind: Kind, fractions: list[Point], label: str = "") -> Annotation:
        points = tuple(inside((x * header.columns, y * header.rows), header) for x, y in fractions)
        # The same in every draft, so that one which was taken is not offered a second time.
        uid = uuid5(NAMESPACE_OID, f"{image_id} {kind} {name}").hex
        return Annotation(image_id, kind, points, label[:LONGEST_LABEL], uid=uid)

    found = []
    for region in draft.regions:
        if region.image == position:
            left, top, right, bottom = region.box
            label = language.finding_name(region.finding)
            name = f"{region.finding} {region.side}"
            box = annotation(name, Kind.BOX, [(left, top), (right, bottom)], label)
            found.append(Proposal(box, region.finding, region.finding in draft.open))
    if (ratio := draft.cardiothoracic_ratio) and ratio.image == position:
        found.append(Proposal(annotation("", Kind.CARDIOTHORACIC, [*ratio.thorax, *ratio.heart])))
    return found


def turns_in(draft: Draft) -> dict[int, Orientation]:
    """Return how the model turned each image, by image id.

    One that it did not use is left out: it may not have read the header that turns it.
    """
    turns = zip(draft.image_ids, draft.orientations, draft.views, strict=False)
    return {image_id: turn for image_id, turn, view in turns if view is not View.UNKNOWN}
