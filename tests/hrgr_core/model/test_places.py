import pytest
import torch

from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.places import has_fixed_place, locate, placed
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import stock_templates

ENGLISH, CHINESE = language("en"), language("zh")
RIGHT_LUNG, LEFT_LUNG, HEART = (10, 15, 45, 75), (55, 15, 90, 75), (38, 45, 78, 75)


def masks(*boxes):
    logits = torch.full((3, 100, 100), -8.0)
    for plane, (left, top, right, bottom) in zip(logits, boxes, strict=True):
        plane[top:bottom, left:right] = 8
    return logits


CHEST = Anatomy.from_masks(masks(RIGHT_LUNG, LEFT_LUNG, HEART))


def spots(*places):
    logits = torch.full((40, 40), -6.0)
    for x, y, height in places:
        logits[int(y * 40) - 1 : int(y * 40) + 2, int(x * 40) - 1 : int(x * 40) + 2] = height
    return logits


def test_the_ratio_is_the_hearts_width_over_the_chests_whatever_islands_there_are():
    logits = masks(RIGHT_LUNG, LEFT_LUNG, HEART)
    logits[2, 5:8, 2:5] = logits[1, 90:93, 95:99] = 8
    anatomy = Anatomy.from_masks(logits)
    assert anatomy.cardiothoracic_ratio == pytest.approx(0.5, abs=0.005)
    heart, thorax = anatomy.widths
    assert [x for x, _ in (*heart, *thorax)] == pytest.approx([0.38, 0.78, 0.1, 0.9], abs=0.005)


@pytest.mark.parametrize(
    "boxes",
    [
        (RIGHT_LUNG, (55, 15, 90, 30), HEART),
        (RIGHT_LUNG, LEFT_LUNG, (45, 45, 58, 75)),
        (RIGHT_LUNG, LEFT_LUNG, (58, 45, 98, 75)),
    ],
    ids=["a lung is nearly opaque", "the heart is a sliver", "the heart is off the midline"],
)
def test_implausible_masks_give_no_ratio(boxes):
    assert Anatomy.from_masks(masks(*boxes)).cardiothoracic_ratio is None


def test_masks_without_a_lung_are_no_chest():
    assert Anatomy.from_masks(masks(RIGHT_LUNG, (0, 0, 0, 0), HEART)) is None


@pytest.mark.parametrize(
    ("places", "side", "zone"),
    [
        ([(0.25, 0.2, 4)], "right", "upper"),
        ([(0.75, 0.45, 4)], "left", "middle"),
        ([(0.25, 0.7, 4), (0.75, 0.7, 3.9)], "bilateral", "lower"),
        ([(0.25, 0.2, 4), (0.75, 0.7, 3.9)], "bilateral", None),
        ([(0.25, 0.7, 1), (0.75, 0.7, 0.8)], None, "lower"),
        ([(0.5, 0.45, 4)], "bilateral", "middle"),
        ([(0.25, 0.34, 4)], "right", None),
    ],
)
def test_side_and_zone_are_given_only_where_the_map_is_clear(places, side, zone):
    place = locate(spots(*places), CHEST, stated_from=-2)
    assert (place.side, place.zone) == (side, zone)
    assert place.peak == pytest.approx(places[0][:2], abs=0.03)
    assert place.box[0] < place.peak[0] < place.box[2] < place.box[0] + 0.15


def test_without_masks_a_place_has_no_side():
    place = locate(spots((0.25, 0.2, 4)), None, stated_from=-1)
    assert (place.side, place.zone) == (None, None)


@pytest.mark.parametrize(
    ("wording", "place", "text", "filled"),
    [
        ("There is a small left effusion.", (), "There is an effusion.", ["", ""]),
        (
            "There is a small left effusion.",
            ("right",),
            "There is a right effusion.",
            ["", "right"],
        ),
        ("Left effusion.", ("right", "lower"), "Right effusion.", ["Right"]),
        ("Mild cardiomegaly.", (), "Cardiomegaly.", [""]),
        ("Bibasilar opacity.", ("left", "lower"), "Left basilar opacity.", ["Left basilar"]),
        ("Bibasilar opacity.", ("left", "upper"), "Opacity.", [""]),
        ("Effusion on the left.", ("right",), "Effusion on the right.", ["on the right"]),
        ("Effusion on the left.", (), "Effusion.", [""]),
        (
            "Opacity in the right lower lobe.",
            ("left", "upper"),
            "Opacity in the left lobe.",
            ["left", ""],
        ),
        (
            "A [# mm] nodule in the [left|right] [upper|lower] lung.",
            ("left", "upper"),
            "A nodule in the left upper lung.",
            ["", "left", "upper"],
        ),
        ("There is no left effusion.", ("right",), "There is no left effusion.", []),
    ],
)
def test_a_place_or_size_comes_from_the_image_or_is_left_empty(wording, place, text, filled):
    written, fields = placed(wording, ENGLISH, *place)
    assert (written, [written[f.start : f.end] for f in fields]) == (text, filled)


@pytest.mark.parametrize("tongue", [ENGLISH, CHINESE], ids=["en", "zh"])
@pytest.mark.parametrize(
    "name", ["opacity", "atelectasis", "nodule", "mass", "effusion", "pneumothorax"]
)
@pytest.mark.parametrize("side", ["left", "right"])
def test_the_stock_templates_take_their_side_in_both_languages(tongue, name, side):
    (wording,) = (t.wording for t in stock_templates(tongue) if t.id == name)
    reading = tongue.parse(placed(wording, tongue, side, "upper")[0])
    assert [(m.finding, m.sides) for m in reading.mentions] == [(name, {side})]
    assert not has_fixed_place(wording, tongue)


@pytest.mark.parametrize(
    "wording",
    ["Retrocardiac opacity.", "A 5 mm nodule.", "Trace effusion.", "Lingular atelectasis."],
)
def test_a_place_that_cannot_become_a_field_is_noticed(wording):
    assert has_fixed_place(wording, ENGLISH)
