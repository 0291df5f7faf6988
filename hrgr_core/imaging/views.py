"""Views and kinds of image, and how to recognise them in the free text of a DICOM header."""

import re
from enum import StrEnum


class View(StrEnum):
    """The direction from which the chest was imaged."""

    FRONTAL = "frontal"
    LATERAL = "lateral"
    UNKNOWN = "unknown"


class ViewSource(StrEnum):
    """The part of a header that gave the view, from the most trusted to the least."""

    TAG = "tag"
    VIEW_CODE = "view_code"
    DESCRIPTION = "description"
    NONE = "none"


class ImageKind(StrEnum):
    """Whether an image is the one to read, or a raw or derived companion of it."""

    ORDINARY = "ordinary"
    FOR_PROCESSING = "for_processing"
    """The detector's raw data, before the vendor's processing."""
    BONE = "bone"
    """The bone image of a dual-energy exposure."""
    SOFT_TISSUE = "soft_tissue"
    """The soft-tissue image of a dual-energy exposure, or one with the bones suppressed."""
    SUBTRACTION = "subtraction"
    """Any other difference of two images, such as today's film less an earlier one."""


def _words(latin: str, chinese: str) -> re.Pattern[str]:
    """Compile a pattern for whole Latin words, or for Chinese and Japanese ones anywhere."""
    # \b would miss CHEST_PA and 胸部PA.
    return re.compile(
        rf"(?<!(?-i:[^\W\d_\u2e80-\uffff]))(?:{latin})(?![a-z])|{chinese}", re.IGNORECASE
    )


_PA = _words(r"p[./-]?a|postero[ -]?anterior|posterior[ -]anterior", "后前位")
_AP = _words(r"a[./-]?p|antero[ -]?posterior|anterior[ -]posterior", "前后位")
_FRONTAL = _words(r"frontal|[lr]ld|decub(?:itus)?", "正位|正面|正侧")
_LATERAL = _words(r"(?:[lr]|x-?table)?lat(?:eral)?(?![ .-]*decub)|ll|rl", "侧位|側面")
_OBLIQUE = _words(r"obl(?:ique)?|medio-lateral|[lr][ap]o", "斜位")
_PORTABLE = _words(r"port(?:able)?(?![ -]*(?:a[ -]*)?cath)|mobile|bedside", "床旁|床边")
_SEMI_ERECT = _words(r"semi[ _-]?(?:erect|upright|recumbent|sitting)", "半卧|半坐")
_LYING = _words(r"supine|prone|recumbent|lying|decub(?:itus)?|[lr]ld|trendelenburg", "卧位|臥位")
_ERECT = _words(r"erect|upright|standing|sitting", "立位|坐位")
_BONE_REMOVED = _words(
    r"(?:bone|rib)s?[ _-]?(?:suppress|remov|subtract)[a-z]*|boneless", "骨抑制|去骨|骨減弱"
)
_SOFT_TISSUE = _words(r"(?<!neck[ _])soft[ _-]?tissues?(?![ _]neck)", "软组织|軟部")
_BONE = _words(r"bones?(?![ _-]*(?:survey|age|scan|dens|met|pain))", "骨组织|骨像|骨骼像")
_SUBTRACTION = _words(r"temporal[ _-]?sub[a-z]*|^subtract(?:ion|ed)$", "时间减影")


def parse_view(text: str) -> View:
    """Return the view that the text names.

    It is UNKNOWN for no view, an oblique, or both views, as in "CHEST PA AND LATERAL".
    """
    frontal = any(pattern.search(text) for pattern in (_PA, _AP, _FRONTAL))
    if frontal == bool(_LATERAL.search(text)) or _OBLIQUE.search(text):
        return View.UNKNOWN
    return View.FRONTAL if frontal else View.LATERAL


def parse_projection(text: str) -> str:
    """Return "PA" or "AP" if the text names exactly one of them, and otherwise ""."""
    named = [name for name, pattern in (("PA", _PA), ("AP", _AP)) if pattern.search(text)]
    return named[0] if len(named) == 1 else ""


def mentions_portable(text: str) -> bool:
    """Return whether the text says that the image was taken at the bedside."""
    return bool(_PORTABLE.search(text))


def parse_erect(text: str) -> bool | None:
    """Return whether the patient was erect, or None if the text names no posture or both."""
    text, semi_erect = _SEMI_ERECT.subn("", text)
    lying, erect = bool(semi_erect or _LYING.search(text)), bool(_ERECT.search(text))
    return None if lying == erect else erect


def parse_image_kind(text: str) -> ImageKind | None:
    """Return the kind of derived image that the text names, if it names exactly one.

    "Dual energy" alone names none, since the ordinary image of the set carries it too.
    """
    if _BONE_REMOVED.search(text):
        return ImageKind.SOFT_TISSUE
    bone, soft_tissue = bool(_BONE.search(text)), bool(_SOFT_TISSUE.search(text))
    if bone != soft_tissue:
        return ImageKind.BONE if bone else ImageKind.SOFT_TISSUE
    return ImageKind.SUBTRACTION if _SUBTRACTION.search(text) else None
