"""The reasons that people give for the record, as for a correction or a change of model."""

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr

MAX_REASON_LENGTH = 500


def tidy_reason(reason: str) -> str:
    """Return a reason as one line that can be stored, or raise if it is too long."""
    reason = " ".join(reason.encode("utf-8", "replace").decode().split())
    if len(reason) > MAX_REASON_LENGTH:
        raise HrgrError(tr("A reason can have at most {} characters.").format(MAX_REASON_LENGTH))
    return reason
