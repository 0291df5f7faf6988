"""Synthetic pictures and DICOM files."""

import warnings

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.filewriter import dcmwrite

_ENCODERS = {
    uid.JPEGBaseline8Bit: lambda frame, bits: imagecodecs.jpeg8_encode(frame, level=98),
    uid.JPEGExtended12Bit: lambda frame, bits: imagecodecs.jpeg8_encode(
        frame, level=98, bitspersample=12
    ),
    uid.JPEGLosslessSV1: lambda frame, bits: imagecodecs.jpeg8_encode(
        frame, lossless=True, predictor=1, bitspersample=bits
    ),
    uid.JPEGLSLossless: lambda frame, bits: imagecodecs.jpegls_encode(frame),
    uid.JPEG2000Lossless: lambda frame, bits: imagecodecs.jpeg2k_encode(
        frame, codecformat="j2k", reversible=True, bitspersample=bits
    ),
}


def phantom(rows=96, columns=80, *, seed=0):
    """A 12-bit bone-white cartoon of a chest, with no symmetry. Each seed gives other pixels."""
    y, x = np.ogrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
    body = np.exp(-((x / 0.85) ** 8))
    lungs = np.exp(-((((abs(x) - 0.4) / 0.28) ** 2 + ((y + 0.1) / 0.65) ** 2) ** 2))
    heart = np.exp(-((((x - 0.18) / 0.28) ** 2 + ((y - 0.3) / 0.25) ** 2) ** 2))
    picture = 200 + 2700 * body - lungs * (1900 - 250 * np.sin(25 * y)) + 900 * heart
    noise = np.random.default_rng(seed).normal(0, 15, (rows, columns))
    return (picture + noise).clip(0, 4095).astype(np.uint16)


def item(**attributes):
    """A dataset of DICOM keywords, such as a sequence's item. None leaves a keyword out."""
    dataset = Dataset()
    with warnings.catch_warnings(action="ignore"):
        for keyword, value in attributes.items():
            if isinstance(value, DataElement):
                dataset.add(value)
            elif value is not None:
                setattr(dataset, keyword, value)
    return dataset


def overlay_plane(bits, origin=(1, 1), kind="G"):
    """Return an overlay's attributes for `write_dicom`. The origin is (row, column), from 1."""
    packed = np.packbits(bits, bitorder="little").tobytes()
    elements = [
        (0x0010, "US", bits.shape[0]),
        (0x0011, "US", bits.shape[1]),
        (0x0040, "CS", kind),
        (0x0050, "SS", list(origin)),
        (0x0100, "US", 1),
        (0x0102, "US", 0),
        (0x3000, "OW", packed + b"\0" * (len(packed) % 2)),
    ]
    return {f"overlay_{tag:04x}": DataElement((0x6000, tag), vr, v) for tag, vr, v in elements}


def write_dicom(path, pixels=None, *, syntax=uid.ExplicitVRLittleEndian, bare=False, **attributes):
    """Write a PA chest image and return its path.

    DICOM keywords override the defaults, and None leaves one out (`PixelData=None` too). Each
    call is a new study of the same patient, unless it is given a `StudyInstanceUID`. `pixels` is
    rows x columns, with frames before or three samples after. `bare` omits the preamble and meta.
    """
    pixels = phantom() if pixels is None else pixels
    colour = pixels.ndim == 3 and pixels.shape[2] == 3
    frames = pixels if pixels.ndim == 3 and not colour else pixels[None]
    bits = 12 if pixels.dtype == np.uint16 and pixels.max() < 4096 else 8 * pixels.itemsize
    bits = attributes.get("BitsStored") or bits
    if syntax in _ENCODERS:
        data = encapsulate([bytes(_ENCODERS[syntax](frame, bits)) for frame in frames])
    else:
        order = ">" if syntax == uid.ExplicitVRBigEndian else "<"
        data = pixels.astype(pixels.dtype.newbyteorder(order)).tobytes()
    defaults = {
        **_identity(uid.ComputedRadiographyImageStorage),
        "Modality": "CR",
        "BodyPartExamined": "CHEST",
        "ViewPosition": "PA",
        "Rows": frames.shape[1],
        "Columns": frames.shape[2],
        "NumberOfFrames": len(frames) if len(frames) > 1 else None,
        "SamplesPerPixel": 3 if colour else 1,
        "PlanarConfiguration": 0 if colour else None,
        "PhotometricInterpretation": "RGB" if colour else "MONOCHROME2",
        "BitsAllocated": 8 * pixels.itemsize,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": int(pixels.dtype.kind == "i"),
        "PixelData": data,
    }
    return _save(path, item(**defaults | attributes), syntax, bare)


def write_structured_report(path, **attributes):
    """Write a DICOM object that is not an image."""
    dataset = item(**_identity(uid.BasicTextSRStorage) | {"Modality": "SR"} | attributes)
    return _save(path, dataset, uid.ExplicitVRLittleEndian, bare=False)


def cut_short(path, lost_bytes=1000):
    """Drop the file's end, as an interrupted copy does."""
    path.write_bytes(path.read_bytes()[:-lost_bytes])
    return path


def _identity(sop_class):
    return {
        "SOPClassUID": sop_class,
        "SOPInstanceUID": uid.generate_uid(),
        "SeriesInstanceUID": uid.generate_uid(),
        "StudyInstanceUID": uid.generate_uid(),
        "PatientID": "P001",
        "PatientName": "Doe^Jane",
        "PatientBirthDate": "19700315",
        "PatientSex": "F",
        "StudyDate": "20240601",
        "StudyTime": "083000",
    }


def _save(path, dataset, syntax, bare):
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        if bare:
            dcmwrite(path, dataset, implicit_vr=syntax.is_implicit_VR, little_endian=True)
            return path
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.MediaStorageSOPInstanceUID = uid.generate_uid()
        if syntax == uid.RLELossless:
            dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
            dataset.compress(syntax, generate_instance_uid=False)
        dataset.file_meta.TransferSyntaxUID = syntax
        dcmwrite(path, dataset, enforce_file_format=True)
    return path


def pixel_values(image):
    """Return a radiograph's values after the modality LUT."""
    return image.levels.astype(np.float32) * np.float32(image.step) + np.float32(image.origin)
