"""The identifiers and coded words in a RIS export, read through what spreadsheets do to them."""

import re
import unicodedata
from enum import StrEnum

from hrgr_core.io.tables import plain_digits, plain_id
from hrgr_core.translation import mark


class ReportStatus(StrEnum):
    """What a RIS says of a row's text. The values are the words that `--status` takes."""

    FINAL = "final"
    AMENDED = "amended"
    """A final report that was corrected or added to. The row may hold all of it, or the change."""
    ADDENDUM = "addendum"
    PRELIMINARY = "preliminary"
    CANCELLED = "cancelled"

    @property
    def is_signed(self) -> bool:
        return self not in (ReportStatus.PRELIMINARY, ReportStatus.CANCELLED)


STATUS_TITLES = {
    ReportStatus.FINAL: mark("Final"),
    ReportStatus.AMENDED: mark("Amended"),
    ReportStatus.ADDENDUM: mark("Addendum"),
    ReportStatus.PRELIMINARY: mark("Preliminary"),
    ReportStatus.CANCELLED: mark("Cancelled"),
}
# Words that differ between systems are left to the user: "C" is corrected in HL7 and cancelled
# elsewhere, and "completed" is said of the examination as well as of its report.
_STATUS_WORDS = {
    ReportStatus.FINAL: (
        "f final finalized finalised signed signedoff electronicallysigned verified authverified "
        "authorised authorized authenticated approved validated reported "
        "已审核 审核 审核完成 审核通过 已审 已终审 终审 "
        "已签发 已签名 已发布 已打印 已复核 最终 正式 已審核"
    ),
    ReportStatus.AMENDED: (
        "amended addended appended corrected revised modified finalamended finaladdended "
        "editedfinal editedresultfinal finalwithaddendum 已修订 已更正 更正 修订 已补充"
    ),
    ReportStatus.ADDENDUM: "addendum addenda finaladdendum addendumfinal signedaddendum 补充 追加",
    ReportStatus.PRELIMINARY: (
        "p preliminary prelim provisional draft dictated transcribed unsigned unverified "
        "notverified unauthorised unauthorized pending pendingsignature inprogress partial "
        "interim wetread 初步 初诊 临时 草稿 暂存 未审核 待审核 待审 已报告 已书写 已提交 已初审 "
        "初审 未审 已驳回 未报告"
    ),
    ReportStatus.CANCELLED: (
        "x cancelled canceled deleted void voided enteredinerror inerror retracted withdrawn "
        "discontinued 已取消 取消 已作废 作废 已撤销 撤销 已删除 已撤回"
    ),
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split()}
_SEXES = {
    "f": "F",
    "female": "F",
    "女": "F",
    "女性": "F",
    "m": "M",
    "male": "M",
    "男": "M",
    "男性": "M",
}
_LIST_SEPARATOR = re.compile(r"\s*(?:[,;|&+、，；\n]|\band\b)\s*")
_SHORTEST_LISTED = 5


def squeezed(words: str) -> str:
    """Return a column's name or a status in lower case, without spaces and punctuation."""
    return re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFKC", words).casefold())


def parse_status(cell: str) -> ReportStatus | None:
    """Return the status that a word names, or None if that is not certain."""
    word = squeezed(cell)
    bare = re.sub(r"^report|(?:report|result|results|报告)$|#?\d+$", "", word)
    return _STATUSES.get(word) or _STATUSES.get(bare)


def parse_sex(cell: str) -> str:
    """Return "F" or "M", or an empty string for anything else."""
    return _SEXES.get(squeezed(cell), "")


def read_id(cell: str) -> str | None:
    """Return an identifier as it was before a spreadsheet or a script made a number of it.

    It is None if digits were rounded away. Leading zeros cannot be put back; see `id_key`.
    """
    plain = plain_id(unicodedata.normalize("NFKC", cell).lstrip("'`"))
    return plain and re.sub(r"^(\d+)[.,]0+$", r"\1", plain)


def id_key(identifier: str) -> str:
    """Return the form in which identifiers are compared: without case or a number's first zeros."""
    folded = unicodedata.normalize("NFKC", identifier).strip().casefold()
    return (folded.lstrip("0") or "0") if folded.isdecimal() else folded


def read_accessions(cell: str) -> list[str | None]:
    """Return the accession numbers in a cell. One report may cover several examinations."""
    if (whole := read_id(cell)) is None or whole.isdecimal():
        return [whole]
    accessions = []
    for listed in filter(None, _LIST_SEPARATOR.split(cell)):
        # A space or a stroke may also be inside one number, as in "CR 24/1234".
        pieces = re.split(r"[\s/]+", plain_digits(listed))
        is_list = len({len(each) for each in pieces}) == 1 and len(pieces[0]) >= _SHORTEST_LISTED
        accessions += [read_id(each) for each in (pieces if is_list else [listed])]
    return list(dict.fromkeys(accessions))
