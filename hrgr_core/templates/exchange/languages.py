"""Which language each of a file's groups is in, and so what a library calls it."""

import re
from dataclasses import replace

from hrgr_core.templates.exchange.cells import label
from hrgr_core.templates.exchange.records import GroupRecord, LibraryFile
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.twins import id_in, true_language
from hrgr_core.translation import tr

_NAMES = {"english": "en", "chinese": "zh", "中文": "zh", "英文": "en"}
_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})*")


def for_library(file: LibraryFile, library: TemplateLibrary) -> LibraryFile:
    """The file may come from a workspace in another language, or be an export, translated."""
    return replace(file, groups=[_placed(record, file, library) for record in file.groups])


def _placed(record: GroupRecord, file: LibraryFile, library: TemplateLibrary) -> GroupRecord:
    known, usual = library.get(record.id or ""), library.language.code
    given = label(record.language or (known.language if known else "")) or usual
    tag = _TAG.fullmatch(_NAMES.get(given, given))
    if tag is None:
        cause = tr("The language {!r} is no code such as en or zh.").format(record.language)
        raise file.error(record.place, cause)
    language = true_language(record.wordings[0], tag[1])
    return replace(
        record,
        language=language,
        id=record.id and id_in(usual, record.id, language),
        merged_into=record.merged_into and id_in(usual, record.merged_into, language),
    )
