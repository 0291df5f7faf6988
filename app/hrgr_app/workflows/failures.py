"""A failure as one plain sentence."""

from hrgr_core.errors import HrgrError, system_cause
from hrgr_core.translation import tr


def describe_failure(error: Exception) -> str:
    if isinstance(error, HrgrError):
        return str(error)
    if isinstance(error, OSError):
        cause = system_cause(error)
        if error.filename:
            return tr("{file}: {cause}.").format(file=error.filename, cause=cause)
        return tr("{cause}.").format(cause=cause)
    # The message of an error that nobody foresaw may quote patient data; its type cannot.
    return tr("Something unexpected went wrong ({}).").format(type(error).__name__)
