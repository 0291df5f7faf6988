"""A pydicom decoder plugin for imagecodecs, which reads every compression in common use."""

import struct
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

PLUGIN = "imagecodecs"
_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
_JPEG_2000 = (
    uid.JPEG2000Lossless,
    uid.JPEG2000,
    uid.HTJ2KLossless,
    uid.HTJ2KLosslessRPCL,
    uid.HTJ2K,
)
SYNTAXES = (*_JPEG, *uid.JPEGLSTransferSyntaxes, *_JPEG_2000, uid.RLELossless)

_END_OF_IMAGE = b"\xff\xd9"
_START_OF_JPEG_2000 = b"\xff\x4f\xff\x51"


def is_available(syntax: str) -> bool:
    """Tell pydicom whether this plugin decodes a transfer syntax."""
    return syntax in SYNTAXES


def decode_frame(source: bytes, runner: DecodeRunner) -> bytes:
    """Decode one compressed frame for pydicom, and refuse one that differs from its header."""
    syntax = runner.transfer_syntax
    if syntax == uid.RLELossless:
        runner.set_option("planar_configuration", 1)
        size = int(runner.frame_length(unit="bytes"))
        return bytes(imagecodecs.dicomrle_decode(source, runner.pixel_dtype, out=size))

    # The buffer fits the frame that the header describes, so a larger one fails undecoded.
    buffer: Any = bytearray(runner.rows * runner.columns * runner.samples_per_pixel * 2)
    if syntax in _JPEG:
        samples = _decode_jpeg(source, runner, buffer)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        samples = imagecodecs.jpegls_decode(source, out=buffer)
    else:
        samples = _decode_jpeg_2000(source, runner)
    if samples.shape[:2] != (runner.rows, runner.columns):
        raise ValueError("the stream and the header differ in size")
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * samples.itemsize)
    return np.ascontiguousarray(samples).tobytes()


def _decode_jpeg(source: bytes, runner: DecodeRunner, buffer: Any) -> NDArray[Any]:
    # libjpeg would fill the rest of a cut stream with grey, and call that success.
    if source.rfind(_END_OF_IMAGE) < source.rfind(b"\xff\xda"):
        raise ValueError("the stream has no end")
    if runner.samples_per_pixel == 3:
        # The same space in and out turns conversion off: pydicom does it, by the header.
        return imagecodecs.jpeg8_decode(source, colorspace="RGB", outcolorspace="RGB", out=buffer)
    try:
        return imagecodecs.jpeg8_decode(source, out=buffer)
    except imagecodecs.Jpeg8Error:
        if runner.transfer_syntax not in (uid.JPEGLossless, uid.JPEGLosslessSV1):
            raise
        # libjpeg refuses the Huffman tables of some older lossless encoders.
        return imagecodecs.jpegsof3_decode(source, out=buffer)


def _decode_jpeg_2000(source: bytes, runner: DecodeRunner) -> NDArray[Any]:
    right, bottom, left, top, components = struct.unpack_from(
        ">4I16xH", source, source.index(_START_OF_JPEG_2000) + 8
    )
    stated = (runner.rows, runner.columns, runner.samples_per_pixel)
    if (bottom - top, right - left) != stated[:2] or components > stated[2]:
        raise ValueError("the stream and the header differ in size")
    if runner.photometric_interpretation in ("YBR_ICT", "YBR_RCT"):
        runner.set_option("photometric_interpretation", "RGB")
    return imagecodecs.jpeg2k_decode(source)


for _syntax in SYNTAXES:
    get_decoder(_syntax).add_plugin(PLUGIN, (__name__, "decode_frame"))
