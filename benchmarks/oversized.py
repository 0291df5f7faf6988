"""Small files that are past a limit, one for each way in. Tests use them too."""

import io
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import imagecodecs
import numpy as np
import openpyxl
from pydicom import uid

from hrgr_app.services.importing.batches import inspect_file
from hrgr_core.datasets.loading import read_collection
from hrgr_core.imaging.dicomdir import read_dicomdir
from hrgr_core.imaging.reading import read_content
from hrgr_core.io.unpacking import unpack
from hrgr_core.model import model_files
from hrgr_core.nlp.language import load_site_words
from hrgr_core.templates.files import load_library_file

_MB = 2**20
_UNDEFINED = 0xFFFFFFFF
_SITE_HEADER = b"study,patient,images,findings\n"


@dataclass(frozen=True)
class Case:
    name: str
    """Of its file."""
    read: Callable[[Path], object]
    cause: str
    """Part of the refusal."""
    content: Callable[[], bytes | int]
    """A number is the size of a file that starts as DICOM does, and holds zeros."""

    def write(self, folder: Path) -> None:
        content = self.content()
        with (folder / self.name).open("wb") as file:
            file.write(content if isinstance(content, bytes) else bytes(128) + b"DICM")
            if isinstance(content, int):
                file.truncate(content)


def _import(path: Path) -> None:
    """Check a file as an import does, and as the receiver does with what it is sent."""
    if error := getattr(inspect_file(path, read_content(path), None), "error", None):
        raise error


def _unpack(path: Path) -> None:
    unpack(path, path.with_name(f"{path.name}.out"))


def _unpack_model(path: Path) -> None:
    model_files.unpack(path, path.with_name(f"{path.name}.out"))


def _element(tag: int, vr: str, value: bytes, length: int | None = None) -> bytes:
    value += bytes(len(value) % 2)
    layout = "<HH2s2xL" if vr in ("OB", "SQ", "UT") else "<HH2sH"
    return struct.pack(layout, *divmod(tag, 2**16), vr.encode(), length or len(value)) + value


def _item(value: bytes, length: int | None = None) -> bytes:
    return struct.pack("<HHL", 0xFFFE, 0xE000, length or len(value)) + value


def _dicom(body: bytes, syntax: str = uid.ExplicitVRLittleEndian) -> bytes:
    return bytes(128) + b"DICM" + _element(0x00020010, "UI", syntax.encode()) + body


def _image(side: int, *, frames: int = 1, stream: bytes = b"", syntax: str = "") -> bytes:
    def number(tag: int, value: int) -> bytes:
        return _element(tag, "US", struct.pack("<H", value))

    header = _element(0x00280004, "CS", b"MONOCHROME2 ") + _element(
        0x00280008, "IS", b"%d" % frames
    )
    header += number(0x00280010, side) + number(0x00280011, side) + number(0x00280100, 8)
    if not stream:
        return _dicom(header + _element(0x7FE00010, "OB", bytes(64)))
    fragments = _item(b"") + _item(stream + bytes(len(stream) % 2)) + b"\xfe\xff\xdd\xe0\0\0\0\0"
    return _dicom(header + _element(0x7FE00010, "OB", fragments, _UNDEFINED), syntax)


def _understated(syntax: str, stream: bytes, marker: bytes, offset: int, claim: bytes) -> bytes:
    """The header says 8 x 8 pixels, and the stream says `claim`, `offset` bytes from `marker`."""
    at = stream.index(marker) + offset
    return _image(8, stream=stream[:at] + claim + stream[at + len(claim) :], syntax=syntax)


def _understated_streams() -> Iterator[Case]:
    pixels, sides = np.zeros((8, 8), np.uint8), struct.pack(">HH", 60_000, 60_000)
    lossless = imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1)
    j2k = imagecodecs.jpeg2k_encode(pixels, codecformat="j2k")
    for name, *arguments in (
        ("jpeg", uid.JPEGBaseline8Bit, imagecodecs.jpeg8_encode(pixels), b"\xff\xc0", 5, sides),
        ("lossless", uid.JPEGLosslessSV1, lossless, b"\xff\xc3", 5, sides),
        ("jpeg-ls", uid.JPEGLSLossless, imagecodecs.jpegls_encode(pixels), b"\xff\xf7", 5, sides),
        ("jpeg-2000", uid.JPEG2000, j2k, b"\xff\x51", 6, struct.pack(">LL", 60_000, 60_000)),
    ):
        content = _understated(*arguments)
        yield Case(f"understated-{name}.dcm", _import, "damaged", lambda content=content: content)


def _deflated(piece: bytes, copies: int, start: bytes = b"") -> bytes:
    """A piece that is flushed whole can be repeated without compressing it again."""
    packer = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    first, each = (packer.compress(x) + packer.flush(zlib.Z_FULL_FLUSH) for x in (start, piece))
    return _dicom(first + each * copies + packer.flush(), uid.DeflatedExplicitVRLittleEndian)


def _report(content: bytes) -> bytes:
    return _dicom(_element(0x00080016, "UI", uid.BasicTextSRStorage.encode()) + content)


def _nested(levels: int) -> bytes:
    content = b""
    for _ in range(levels):
        content = _element(0x0040A730, "SQ", _item(content))
    return content


def _png(side: int) -> bytes:
    picture = bytes(imagecodecs.png_encode(np.zeros((1, 1), np.uint8)))
    header = b"IHDR" + struct.pack(">LL", side, side) + picture[24:29]
    return picture[:12] + header + struct.pack(">L", zlib.crc32(header)) + picture[33:]


def _tiff(pages: int, tags: dict[int, int]) -> bytes:
    """Return a TIFF file whose pages have one pixel each."""
    tags = {256: 1, 257: 1, 258: 8, 262: 1} | tags
    page = struct.pack("<H", len(tags))
    page += b"".join(struct.pack("<HHLL", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    starts = [*(8 + number * (len(page) + 4) for number in range(pages)), 0]
    return b"II*\0" + page.join(struct.pack("<L", start) for start in starts)


def _zip(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def _zip_stating(size: int) -> bytes:
    content = bytearray(_zip({"a": b"x"}))
    struct.pack_into("<L", content, content.index(b"PK\x01\x02") + 24, size)
    return bytes(content)


def _zip_of_entries(count: int) -> bytes:
    """Return a zip file of many entries, whose closing record says that it holds one."""
    content = _zip({"a": b""})
    start, end = content.index(b"PK\x01\x02"), content.index(b"PK\x05\x06")
    entries = content[start:end] * count
    closing = content[end : end + 12] + struct.pack("<L", len(entries)) + content[end + 16 :]
    return content[:start] + entries + closing


def _tar_stating(size: int) -> bytes:
    entry = tarfile.TarInfo("a")
    entry.size = size
    return zlib.compress(entry.tobuf() + bytes(2**15), wbits=31)


def _workbook(rows: bytes) -> bytes:
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    namespace = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = b'<worksheet xmlns="%s"><sheetData>%s</sheetData></worksheet>' % (namespace, rows)
    return _zip(parts | {"xl/worksheets/sheet1.xml": sheet})


def cases() -> list[Case]:
    items, sequence = _item(b"") * 2**17, _element(0x00041220, "SQ", b"", _UNDEFINED)
    long_report = b'{"train": [{"id": 1, "image_path": [], "report": "%s"}]}' % (b"a " * _MB)
    rows = [
        ("large.dcm", _import, "512 MB", lambda: 513 * _MB),
        ("deflated.dcm", _import, "512 MB", lambda: _deflated(bytes(_MB), 4000)),
        ("pixels.dcm", _import, "64 megapixels", lambda: _image(60_000)),
        ("frames.dcm", _import, "limit of 1000", lambda: _image(8, frames=10**6)),
        ("elements.dcm", _import, "500,000 DICOM", lambda: _deflated(items, 40, sequence)),
        ("name.dcm", _import, "64 kB", lambda: _image(8)[:160] + _long_name() + _image(8)[160:]),
        ("deep-report.dcm", _import, "32 levels", lambda: _report(_nested(2000))),
        ("long-report.dcm", _import, "16 MB", lambda: _report(_long_text())),
        ("DICOMDIR", read_dicomdir, "500,000 DICOM", lambda: _dicom(sequence + items * 8)),
        ("pixels.png", _import, "64 megapixels", lambda: _png(12_000)),
        ("pages.tif", _import, "1000 frames", lambda: _tiff(50_000, {273: 8, 279: 1})),
        (
            "tiles.tif",
            _import,
            "64 mega",
            lambda: _tiff(1, {322: 2**16, 323: 2**15, 324: 8, 325: 1}),
        ),
        ("entries.zip", _unpack, "200,000 files", lambda: _zip_of_entries(10**6)),
        ("ratio.zip", _unpack, "100 times", lambda: _zip_stating(2**31)),
        ("large.tgz", _unpack, "100 GB", lambda: _tar_stating(2**40)),
        ("large.csv", read_collection, "512 MB", lambda: 513 * _MB),
        ("rows.csv", read_collection, "1,000,000 rows", lambda: _SITE_HEADER + b"1\n" * 4 * _MB),
        ("wide.csv", read_collection, "row is longer", lambda: _SITE_HEADER + b"," * 8 * _MB),
        ("cell.csv", read_collection, "131,072", lambda: _SITE_HEADER + b"1,1,," + b"a" * 2**18),
        ("large.xlsx", read_collection, "200 MB", lambda: _zip_stating(2**30)),
        ("cells.xlsx", read_collection, "20 million", lambda: _workbook(b"<c/>" * 20 * _MB)),
        ("rows.xlsx", read_collection, "rows", lambda: _workbook(b'<row r="999999999"/>')),
        ("deep.xlsx", read_collection, "64 levels", lambda: _workbook(b"<row>" * _MB)),
        ("values.json", read_collection, "10 million", lambda: b"[" + b"[]," * 5 * _MB),
        ("deep.json", read_collection, "too deeply", lambda: b"[" * _MB),
        ("report.json", read_collection, "100,000 characters", lambda: long_report),
        ("large.xml", read_collection, "1 MB", lambda: 2 * _MB),
        ("deep.xml", read_collection, "64 levels", lambda: b"<a>" * 2**18),
        (
            "entities.xml",
            read_collection,
            "entities",
            lambda: b'<!DOCTYPE a [<!ENTITY b "c">]><a/>',
        ),
        ("large-templates.csv", load_library_file, "50 MB", lambda: 51 * _MB),
        ("templates.csv", load_library_file, "200,000 rows", lambda: b"text\n" + b"a\n" * _MB),
        ("templates.txt", load_library_file, "200,000 wordings", lambda: b"a\n" * 4 * _MB),
        ("templates.jsonl", load_library_file, "200,000 wordings", lambda: b'"a"\n' * _MB),
        ("model-entries.zip", _unpack_model, "200,000 files", lambda: _zip_of_entries(250_000)),
        (
            "model.zip",
            _unpack_model,
            "64 MB",
            lambda: _zip({model_files.MANIFEST: bytes(65 * _MB)}),
        ),
        ("words.txt", lambda path: load_site_words(path.parent), "16 MB", lambda: 17 * _MB),
    ]
    return [*(Case(*row) for row in rows), *_understated_streams()]


def _long_name() -> bytes:
    return _element(0x00100010, "UT", b"A " * _MB)


def _long_text() -> bytes:
    return _element(0x0040A160, "UT", b"a" * 17 * _MB)
