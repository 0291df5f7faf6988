"""A failure as one plain sentence, which says what to do where anything can be done."""

import errno

from hrgr_core.errors import HrgrError, system_cause
from hrgr_core.translation import mark, tr

_NO_ROOM = mark("{}; free some space on the disk and try again.")
_NOT_ALLOWED = mark("{}; check its permissions and try again.")
_REMEDIES = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EACCES: _NOT_ALLOWED,
    errno.EROFS: _NOT_ALLOWED,
    errno.EIO: mark("{}; check that the disk is connected and try again."),
}


def describe_failure(error: Exception) -> str:
    if isinstance(error, HrgrError):
        return str(error)
    if isinstance(error, OSError):
        cause = system_cause(error)
        if error.filename:
            cause = tr("{file}: {cause}").format(file=error.filename, cause=cause)
        if remedy := _REMEDIES.get(error.errno or 0):
            return tr(remedy).format(cause)
        return tr("{cause}.").format(cause=cause)
    if isinstance(error, MemoryError):
        return tr("There is not enough memory; close other programs and try again.")
    # The message of an error that nobody foresaw may quote patient data; its type cannot.
    return tr(
        "Something unexpected went wrong ({}); if it happens again, send the workspace's "
        "logs/hrgr.log and the output of `hrgr doctor` to whoever supports HRGR."
    ).format(type(error).__name__)
