"""The view, posture and kind of an image, as technologists and vendors write them."""

import re

from hrgr_core.imaging.views import ImageKind, View


def _words(latin: str, chinese: str) -> re.Pattern[str]:
    # Not \b, which would miss CHEST_PA and 胸部PA. Folding the range's case is slow to compile.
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


def view_in(text: str) -> View:
    """UNKNOWN where the text names no view, an oblique, or both, as "CHEST PA AND LATERAL" does."""
    frontal = any(pattern.search(text) for pattern in (_PA, _AP, _FRONTAL))
    if frontal == bool(_LATERAL.search(text)) or _OBLIQUE.search(text):
        return View.UNKNOWN
    return View.FRONTAL if frontal else View.LATERAL


def projection_in(text: str) -> str:
    named = [name for name, pattern in (("PA", _PA), ("AP", _AP)) if pattern.search(text)]
    return named[0] if len(named) == 1 else ""


def says_portable(text: str) -> bool:
    return bool(_PORTABLE.search(text))


def says_erect(text: str) -> bool | None:
    """Return whether the patient was erect, or None if the text names no posture or both."""
    text, semi_erect = _SEMI_ERECT.subn("", text)
    lying, erect = bool(semi_erect or _LYING.search(text)), bool(_ERECT.search(text))
    return None if lying == erect else erect


def kind_in(text: str) -> ImageKind | None:
    """Return the kind of derived image that the text names, if it names exactly one.

    "Dual energy" alone names none, since the ordinary image of the set carries it too.
    """
    if _BONE_REMOVED.search(text):
        return ImageKind.SOFT_TISSUE
    bone, soft_tissue = bool(_BONE.search(text)), bool(_SOFT_TISSUE.search(text))
    if bone != soft_tissue:
        return ImageKind.BONE if bone else ImageKind.SOFT_TISSUE
    return ImageKind.SUBTRACTION if _SUBTRACTION.search(text) else None
