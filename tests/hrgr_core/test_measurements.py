from datetime import date

import pytest

from hrgr_core import annotations
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.header import ImageHeader, PixelSpacing
from hrgr_core.imaging.views import View
from hrgr_core.measurements import (
    RatioCaveat,
    find_figure,
    find_size_field,
    measure,
    measurement_sentence,
    sentence_after_edit,
    stated_ratio,
)

OBLONG = {"pixel_spacing": PixelSpacing(0.2, 0.1, at_detector=True), "pixel_aspect": 2}
CALIBRATED = {"pixel_spacing": PixelSpacing(0.1, 0.1, at_detector=False)}
CHEST = ((100, 800), (900, 800), (350, 500), (750, 700))


def header(**fields):
    return ImageHeader(is_dicom=True, rows=1000, columns=1000, **fields)


def measured(kind, points, view=View.FRONTAL, **fields):
    return measure(Annotation(1, kind, points), header(**fields), view)


@pytest.mark.parametrize(
    ("kind", "points", "fields", "figure"),
    [
        (AnnotationKind.LENGTH, ((0, 0), (100, 0)), OBLONG, "10 mm"),
        (AnnotationKind.LENGTH, ((0, 0), (0, 100)), OBLONG, "20 mm"),
        (AnnotationKind.LENGTH, ((300, 200), (0, 0)), OBLONG, "50 mm"),
        (AnnotationKind.LENGTH, ((0, 0), (0, 64)), CALIBRATED, "6.4 mm"),
        (AnnotationKind.LENGTH, ((0, 0), (30, 40)), {}, "50 px"),
        (AnnotationKind.ELLIPSE, ((300, 0), (0, 200)), OBLONG, "40 x 30 mm"),
        (AnnotationKind.BOX, ((0, 0), (30, 40)), {}, "40 x 30 px"),
        (AnnotationKind.ANGLE, ((100, 0), (0, 0), (100, 50)), OBLONG, "45°"),
        (AnnotationKind.ANGLE, ((100, 0), (0, 0), (100, 50)), {}, "27°"),
        (AnnotationKind.ANGLE, ((0, 100), (100, 100), (200, 0)), {}, "135°"),
        (AnnotationKind.CARDIOTHORACIC, CHEST, OBLONG, "0.50"),
        (AnnotationKind.CARDIOTHORACIC, tuple((y, x) for x, y in CHEST), OBLONG, "0.50"),
        (
            AnnotationKind.CARDIOTHORACIC,
            ((0, 0), (800, 400), (300, 50), (500, 350)),
            OBLONG,
            "0.50",
        ),
    ],
)
def test_figures(kind, points, fields, figure):
    assert measured(kind, points, **fields).figure == figure


@pytest.mark.parametrize(
    ("kind", "points"),
    [
        (AnnotationKind.ARROW, ((0, 0), (9, 9))),
        (AnnotationKind.ANGLE, ((0, 0), (9, 9))),
        (AnnotationKind.ANGLE, ((9, 9), (9, 9), (0, 0))),
        (AnnotationKind.CARDIOTHORACIC, ((5, 5), (5, 5), (0, 0), (9, 9))),
    ],
)
def test_what_measures_nothing(kind, points):
    assert measured(kind, points) is None


@pytest.mark.parametrize(
    ("view", "fields", "doubt"),
    [
        (View.FRONTAL, {"projection": "PA"}, None),
        (View.FRONTAL, {"projection": "AP"}, RatioCaveat.AP),
        (View.FRONTAL, {"portable": True}, RatioCaveat.AP),
        (View.UNKNOWN, {}, RatioCaveat.PROJECTION_UNKNOWN),
        (View.LATERAL, {"projection": "PA"}, RatioCaveat.NOT_FRONTAL),
    ],
)
def test_a_ratio_is_trusted_only_on_a_pa_view(view, fields, doubt):
    assert measured(AnnotationKind.CARDIOTHORACIC, CHEST, view, **fields).caveat is doubt


def test_sentences_carry_what_qualifies_the_figure():
    line = ((0, 0), (120, 0))
    assert (
        measurement_sentence(measured(AnnotationKind.LENGTH, line, **OBLONG), "left apical nodule.")
        == "Left apical nodule measures 12 mm (at detector)."
    )
    assert (
        measurement_sentence(
            measured(AnnotationKind.LENGTH, line, **CALIBRATED), "ETT tip", date(2020, 1, 2)
        )
        == "ETT tip measured 12 mm on the study of 2020-01-02."
    )
    assert measurement_sentence(measured(AnnotationKind.LENGTH, line), "").endswith(
        "120 px (uncalibrated)."
    )
    ratio = measured(AnnotationKind.CARDIOTHORACIC, CHEST, projection="AP")
    assert "0.50 on an AP view" in measurement_sentence(ratio, "")


def test_a_ratio_drawn_in_the_wrong_order_or_on_a_lateral_is_not_worded():
    with pytest.raises(HrgrError, match="wider than the chest"):
        measurement_sentence(
            measured(AnnotationKind.CARDIOTHORACIC, CHEST[::-1], projection="PA"), ""
        )
    with pytest.raises(HrgrError, match="frontal"):
        measurement_sentence(measured(AnnotationKind.CARDIOTHORACIC, CHEST, View.LATERAL), "")


def test_only_millimetres_fill_a_size_field():
    line, sentence = ((0, 0), (120, 0)), "A [# cm] nodule."
    assert find_size_field(sentence, measured(AnnotationKind.LENGTH, line, **CALIBRATED)) == (
        (2, 8),
        "1.2 cm",
    )
    assert find_size_field(sentence, measured(AnnotationKind.LENGTH, line)) is None


@pytest.mark.parametrize(
    ("sentence", "kind", "filled"),
    [
        ("A [# cm] mass.", AnnotationKind.LENGTH, "A 2.9 cm mass."),
        ("A [# mm] mass.", AnnotationKind.LENGTH, "A 29 mm mass."),
        ("A [# cm] mass.", AnnotationKind.BOX, "A 2.8 x 0.8 cm mass."),
        (
            "It ends [ ] cm above the carina.",
            AnnotationKind.LENGTH,
            "It ends 2.9 cm above the carina.",
        ),
        ("A *** mm mass.", AnnotationKind.LENGTH, "A 29 mm mass."),
        ("见[# cm]肿块影。", AnnotationKind.LENGTH, "见2.9 cm肿块影。"),
        ("见[# 厘米]肿块影。", AnnotationKind.LENGTH, "见2.9厘米肿块影。"),
        ("见___mm肿块影。", AnnotationKind.LENGTH, "见29 mm肿块影。"),
    ],
)
def test_a_size_field_gets_the_bare_figure_in_its_own_unit(sentence, kind, filled):
    (start, end), figure = find_size_field(sentence, measured(kind, ((0, 0), (280, 40)), **OBLONG))
    assert sentence[:start] + figure + sentence[end:] == filled


@pytest.mark.parametrize(
    ("sentence", "figure"),
    [
        ("The cardiothoracic ratio measures 0.54 on an AP view.", "0.54"),
        ("Cardiomegaly (CTR 0.6).", "0.6"),
        ("The cardiothoracic ratio is [#].", "[#]"),
        ("心影增大，心胸比率约为0.58。", "0.58"),
        ("The cardiothoracic ratio is under 0.50.", ""),
        ("The cardiothoracic ratio measured 0.48 on the study of 2023-06-01.", ""),
        ("On the prior film the heart had a cardiothoracic ratio of 0.48.", ""),
        ("前片心胸比率约0.48。", ""),
        ("The cardiothoracic ratio is 0.58, previously 0.48.", "0.58"),
    ],
)
def test_only_todays_ratio_is_one_that_calipers_may_correct(sentence, figure):
    assert stated_ratio(sentence) == figure


def test_a_move_stops_at_the_edge_and_keeps_the_size():
    line = Annotation(1, AnnotationKind.LENGTH, ((900, 10), (950, 60)))
    assert annotations.moved_by(line, 500, -500, header()).points == ((950, 0), (1000, 50))


def test_a_corner_moves_against_its_opposite():
    box = Annotation(1, AnnotationKind.BOX, ((10, 10), (50, 30)))
    assert annotations.with_handle_at(box, 1, (70, 5)).points == ((10, 30), (70, 5))


def test_a_link_follows_an_edit_but_never_jumps_to_a_look_alike():
    left, right = "A nodule lies on the left.", "A nodule lies on the right."
    edited = "A small nodule lies on the left."
    assert sentence_after_edit(left, [left, right], [edited, right]) == edited
    assert sentence_after_edit(left, [left, right], [right]) is None
    assert sentence_after_edit(left, [left], ["No pneumothorax."]) is None


def test_a_figure_is_found_only_whole():
    assert find_figure("It was 112 mm or 3.12 mm, now 12 mm.", "12 mm") == (30, 35)
    assert find_figure("The ratio is 0.505.", "0.50") is None
