import numpy as np
import pytest
from pydicom.dataelem import DataElement

from hrgr_core.imaging.display import first_view, windowed
from hrgr_core.imaging.model_input import model_input
from hrgr_core.imaging.radiograph import Caveat, Window
from hrgr_core.imaging.reading import read_image
from tests.support.images import item, overlay_plane, phantom, pixel_values, write_dicom

RAMP = np.array([[0, 1000, 1500, 2000, 2500, 3000, 4095, 4095]], np.uint16)


@pytest.fixture
def opened(tmp_path):
    return lambda pixels, **attributes: read_image(
        write_dicom(tmp_path / "image.dcm", pixels, **attributes)
    )


def lut(entries, *, first=0, bits=16, dtype="<u2"):
    return [
        item(
            descriptor=DataElement("LUTDescriptor", "US", [len(entries), first % 2**16, bits]),
            data=DataElement("LUTData", "OW", np.asarray(entries).astype(dtype).tobytes()),
        )
    ]


def greys(image):
    return first_view(image)[0].tolist()


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({}, [0, 0, 64, 128, 191, 255, 255, 255]),
        ({"PhotometricInterpretation": "MONOCHROME1"}, [255, 255, 191, 127, 64, 0, 0, 0]),
        (
            {"PhotometricInterpretation": "MONOCHROME1", "PresentationLUTShape": "INVERSE"},
            [255, 255, 191, 127, 64, 0, 0, 0],
        ),
        ({"PresentationLUTShape": "INVERSE"}, [255, 255, 191, 127, 64, 0, 0, 0]),
        ({"VOILUTFunction": "SIGMOID"}, [5, 30, 69, 128, 186, 225, 251, 251]),
        ({"RescaleSlope": -1, "RescaleIntercept": 4000}, [255, 255, 191, 128, 64, 0, 0, 0]),
        ({"RescaleSlope": 2, "RescaleIntercept": -1000}, [0, 0, 128, 255, 255, 255, 255, 255]),
        ({"RescaleSlope": 0}, [0, 0, 64, 128, 191, 255, 255, 255]),
        (
            {"RescaleSlope": 0.0001, "WindowCenter": 0.19995, "WindowWidth": 0.2},
            [0, 0, 64, 128, 191, 255, 255, 255],
        ),
    ],
)
def test_rescales_then_windows_then_inverts_once(opened, attributes, expected):
    image = opened(RAMP, **{"WindowCenter": 2000, "WindowWidth": 2000} | attributes)
    assert greys(image) == expected


@pytest.mark.parametrize("windowed_in_file", [False, True])
def test_a_monochrome1_copy_looks_the_same_to_reader_and_model(opened, windowed_in_file):
    def window(center):
        return {"WindowCenter": center, "WindowWidth": 3000} if windowed_in_file else {}

    plain = opened(phantom(), **window(1800))
    copy = opened(4095 - phantom(), PhotometricInterpretation="MONOCHROME1", **window(4096 - 1800))
    assert np.array_equal(first_view(plain), first_view(copy))
    assert np.array_equal(model_input(plain, 256)[0], model_input(copy, 256)[0])


def test_the_models_picture_ignores_the_window(opened):
    narrow = opened(phantom(), WindowCenter=900, WindowWidth=100)
    assert np.array_equal(narrow.bone_white(), phantom() - phantom().min())


@pytest.mark.parametrize(
    ("center", "width"), [(None, None), (2000, 0), (2000, 1), (2000, -5), (90000, 100)]
)
def test_without_a_usable_window_the_pixels_give_one(opened, center, width):
    image = opened(RAMP, WindowCenter=center, WindowWidth=width)
    assert greys(image) == [0, 62, 93, 125, 156, 187, 255, 255]


def test_a_burned_in_marker_does_not_set_the_window(opened):
    pixels = phantom(200, 200)
    pixels[:4, :4] = 65535
    assert opened(pixels).first_window.width < 4096


def test_the_first_of_several_windows_is_used_and_the_rest_kept(opened):
    image = opened(
        RAMP,
        WindowCenter=[2000.5, 1000],
        WindowWidth=[1999.5, 500],
        WindowCenterWidthExplanation=["NORMAL", "LUNG"],
    )
    assert image.first_window == Window(2000.5, 1999.5, name="NORMAL")
    assert image.windows[1:] == (Window(1000, 500, name="LUNG"),)


def test_signed_pixels_keep_their_values(opened):
    pixels = np.array([[-32768, -100, 0, 32767]], np.int16)
    image = opened(pixels, WindowCenter=0, WindowWidth=400)
    assert np.array_equal(pixel_values(image), pixels)
    assert greys(image) == [0, 64, 128, 255]


def test_a_modality_lut_comes_before_the_window(opened):
    pixels = np.array([[-3, -2, -1, 0, 1, 9]], np.int16)
    image = opened(pixels, ModalityLUTSequence=lut([900, 100, 500, 300], first=-2))
    assert pixel_values(image).tolist() == [[900, 900, 100, 500, 300, 300]]
    assert greys(image) == [255, 255, 0, 128, 64, 64]


@pytest.mark.parametrize(
    ("top", "bits", "dtype"),
    [(4095, 12, "<u2"), (4095, 16, "<u2"), (255, 8, "<u2"), (255, 8, "u1")],
)
def test_a_voi_lut_is_the_first_view(opened, top, bits, dtype):
    squares = (np.linspace(0, 1, 2000) ** 2 * top).round()
    image = opened(RAMP, VOILUTSequence=lut(squares, first=1000, bits=bits, dtype=dtype))
    assert greys(image) == pytest.approx([0, 0, 16, 64, 143, 255, 255, 255], abs=1)


def test_a_lut_that_overflows_its_descriptor_gives_way_to_the_window(opened):
    broken = lut(np.arange(4096), bits=8)
    image = opened(RAMP, VOILUTSequence=broken, WindowCenter=2000, WindowWidth=2000)
    assert greys(image) == [0, 0, 64, 128, 191, 255, 255, 255]
    assert image.caveats == (Caveat.BROKEN_VOI_LUT,)


def test_an_enhanced_image_takes_each_frames_own_window(tmp_path):
    groups = [
        item(FrameVOILUTSequence=[item(WindowCenter=center, WindowWidth=500)])
        for center in (1500, 2000)
    ]
    path = write_dicom(
        tmp_path / "a.dcm", np.stack([RAMP, RAMP]), PerFrameFunctionalGroupsSequence=groups
    )
    assert [read_image(path, frame=n).first_window.center for n in (0, 1)] == [1500, 2000]


@pytest.mark.parametrize(
    "attributes",
    [
        {"padding": DataElement("PixelPaddingValue", "US", 60000)},
        {
            "padding": DataElement("PixelPaddingValue", "US", 65535),
            "limit": DataElement("PixelPaddingRangeLimit", "US", 50000),
        },
        {
            "ShutterShape": "RECTANGULAR",
            "ShutterLeftVerticalEdge": 11,
            "ShutterRightVerticalEdge": 90,
            "ShutterUpperHorizontalEdge": 21,
            "ShutterLowerHorizontalEdge": 116,
        },
        {
            "ShutterShape": "POLYGONAL",
            "VerticesOfThePolygonalShutter": [21, 11, 21, 90, 116, 90, 116, 11],
        },
    ],
)
def test_hidden_parts_are_black_and_set_no_range(opened, attributes):
    plain = opened(phantom())
    framed = opened(np.pad(phantom(), ((20, 20), (10, 10)), constant_values=60000), **attributes)
    assert np.array_equal(first_view(framed), np.pad(first_view(plain), ((20, 20), (10, 10))))
    assert windowed(framed, framed.first_window, inverted=True)[0, 0] == 0
    assert np.ptp(framed.bone_white()) == np.ptp(plain.bone_white())


def test_a_circular_shutter_is_centred_on_row_then_column(opened):
    image = opened(
        phantom(),
        ShutterShape="CIRCULAR",
        CenterOfCircularShutter=[61, 31],
        RadiusOfCircularShutter=20,
    )
    rows, columns = image.levels.nonzero()
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (40, 80, 10, 50)


def test_metal_that_saturates_at_the_padding_value_stays_white(opened):
    pixels = 4095 - phantom()
    pixels[40:44, 40:44] = 0
    padding = DataElement("PixelPaddingValue", "US", 0)
    image = opened(pixels, PhotometricInterpretation="MONOCHROME1", padding=padding)
    assert first_view(image)[41, 41] == 255


def test_a_blank_image_is_one_grey(opened):
    assert len(np.unique(first_view(opened(np.full((8, 8), 7, np.uint16))))) == 1


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(("origin", "drawn"), [((1, 2), [1, 2, 3]), ((0, -1), [0]), ((5, 1), [])])
def test_an_overlay_plane_is_white_to_the_reader_and_unseen_by_the_model(
    opened, photometric, origin, drawn
):
    pixels = RAMP if photometric == "MONOCHROME2" else 4095 - RAMP
    plain = opened(pixels, PhotometricInterpretation=photometric)
    plane = overlay_plane(np.ones((2, 3), bool), origin)
    marked = opened(pixels, PhotometricInterpretation=photometric, **plane)
    expected = first_view(plain)
    expected[0, drawn] = 255
    assert (first_view(marked).tolist(), marked.caveats) == (expected.tolist(), ())
    assert np.array_equal(marked.bone_white(), plain.bone_white())


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_region_or_a_damaged_overlay_is_left_out_and_owned_up_to(opened, is_cut):
    plane = overlay_plane(np.ones((8, 8), bool), kind="G" if is_cut else "R")
    if is_cut:
        plane["overlay_3000"].value = b"\xff\xff"
    image = opened(RAMP, **plane)
    assert image.caveats == (Caveat.OVERLAY,)
    assert np.array_equal(first_view(image), first_view(opened(RAMP)))


def rectangle(device, left, top, right, bottom):
    return {
        f"{device}Shape": "RECTANGULAR",
        f"{device}LeftVerticalEdge": left,
        f"{device}UpperHorizontalEdge": top,
        f"{device}RightVerticalEdge": right,
        f"{device}LowerHorizontalEdge": bottom,
    }


@pytest.mark.parametrize("shadow", [0, 3900])
@pytest.mark.parametrize(
    "attributes",
    [
        rectangle("Shutter", 21, 11, 100, 106),
        rectangle("Collimator", 20, 10, 101, 107),
        rectangle("Collimator", 20, 10, 101, 107) | rectangle("Shutter", 5, 5, 120, 110),
        {
            "CollimatorShape": "POLYGONAL",
            "VerticesOfThePolygonalCollimator": [11, 21, 11, 100, 106, 100, 106, 21],
        },
    ],
)
def test_the_exposed_box_holds_the_film_without_its_border(opened, attributes, shadow):
    pixels = np.pad(phantom(), ((10, 14), (20, 30)), constant_values=shadow)
    assert opened(pixels, **attributes).exposed_box() == (20, 10, 100, 106)
    assert opened(pixels).exposed_box() is None


@pytest.mark.parametrize(
    "attributes",
    [
        rectangle("Collimator", 0, 0, 81, 97),
        rectangle("Collimator", 0, 0, 40, 97),
        rectangle("Collimator", -184, 40, 10, 60),
        rectangle("Collimator", 60, 50, 20, 10),
        {"CollimatorShape": "POLYGONAL", "VerticesOfThePolygonalCollimator": [0] * 8},
    ],
)
def test_a_collimator_that_the_pixels_do_not_bear_out_cuts_nothing_off(opened, attributes):
    assert opened(phantom(), **attributes).exposed_box() is None


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(
    ("center", "width"),
    [(128, 256), (300, 600), (4000, 400), (90000, 100), (32768, 65536), (2000, 20)],
    ids=["8-bit", "the air alone", "a marker alone", "beyond", "16-bit", "black and white"],
)
def test_a_window_that_misses_the_picture_gives_way_to_the_pixels(
    opened, center, width, photometric
):
    pixels = phantom()
    pixels[:2, :2], pixels[-2:, :2] = 0, 4095
    plain = first_view(opened(pixels, PhotometricInterpretation=photometric))
    image = opened(
        pixels, WindowCenter=center, WindowWidth=width, PhotometricInterpretation=photometric
    )
    assert np.array_equal(first_view(image), plain)
    assert image.caveats == (Caveat.WINDOW_MISSES,)


@pytest.mark.parametrize(("center", "width"), [(2048, 4096), (1200, 1200), (4096, 8192)])
def test_a_window_that_shows_the_picture_is_kept_however_hard_or_soft(opened, center, width):
    image = opened(phantom(), WindowCenter=[128, center, 4000], WindowWidth=[256, width, 100])
    assert image.windows == (Window(center, width), Window(4000, 100))
    assert image.caveats == ()
