"""Which passwords are acceptable, and their Argon2id hashes."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from argon2 import PasswordHasher

MIN_LENGTH = 8
_FEWEST_DIFFERENT = 4


def hash_new_password(password: str, name: str) -> str:
    """Return the salted hash of a password for the user of this name, unless it is too weak."""
    normal = _normalised(password)
    if len(normal) < MIN_LENGTH:
        raise HrgrError(tr("A password needs at least {} characters.").format(MIN_LENGTH))
    is_name = "".join(normal.casefold().split()) == "".join(name.casefold().split())
    if is_name or len(set(normal)) < _FEWEST_DIFFERENT:
        raise HrgrError(tr("That password is too easy to guess."))
    return _hasher().hash(_encoded(password))


def matches(password_hash: str, password: str) -> bool:
    """Return whether a password is the one that was hashed. A damaged hash matches none."""
    from argon2.exceptions import VerificationError

    try:
        return _hasher().verify(password_hash, _encoded(password))
    except (VerificationError, ValueError):
        return False


def _normalised(password: str) -> str:
    """Make a password the same from every keyboard, as when an input method types wide letters."""
    return unicodedata.normalize("NFKC", password)


def _encoded(password: str) -> bytes:
    return _normalised(password).encode("utf-8", "surrogatepass")


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher, profiles

    return PasswordHasher.from_parameters(profiles.RFC_9106_LOW_MEMORY)
