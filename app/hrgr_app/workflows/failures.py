"""A failure as one plain sentence."""

from hrgr_core.errors import HrgrError


def describe_failure(error: Exception) -> str:
    if isinstance(error, HrgrError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}." if error.filename else f"{cause}."
    # The message of an error that nobody foresaw may quote patient data; its type cannot.
    return f"Something unexpected went wrong ({type(error).__name__})."
