"""What PostgreSQL's errors mean to the user. Their details quote rows, so those are left out."""

import psycopg

from hrgr_core.translation import mark, tr
from hrgr_db.errors import CommitInDoubtError, DatabaseAwayError, DatabaseError, PasswordError
from hrgr_db.server_address import ServerAddress

_CAUSES = {
    "55P03": mark("The database {} is held up by another station; try again."),
    "53100": mark("The disk of the database {} is full; free some space there and try again."),
    "25006": mark("The database {} is read-only; ask its administrator."),
    "42501": mark("The database {} does not allow this user that; ask its administrator."),
}
_AWAY_STATES = ("08", "57P", "25P03")
# A failure to connect has no code, only words.
_REFUSALS = ("does not exist", "pg_hba.conf", "permission denied", "not permitted")
_SETUP_FAULTS = ("certificate", "not support SSL", "invalid", "authentication failed")


def away(address: ServerAddress) -> DatabaseAwayError:
    text = tr("The database {} cannot be reached; check the network and the server.")
    return DatabaseAwayError(text.format(address))


def connection_error(address: ServerAddress, error: psycopg.Error) -> DatabaseError:
    words, attempt = str(error), error.pgconn
    reason = words.partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
    refusal = DatabaseError(
        tr("The database {} refused the connection ({}).").format(address, reason)
    )
    if attempt and attempt.needs_password:
        return PasswordError(tr("The database {} needs a password.").format(address))
    if "password authentication" not in words and any(each in words for each in _REFUSALS):
        return refusal
    if "too many" in words or "slots" in words:
        return away(address)
    if attempt and attempt.used_password:  # Holds in whatever language the server speaks.
        return PasswordError(tr("The database {} did not accept the password.").format(address))
    return refusal if any(each in words for each in _SETUP_FAULTS) else away(address)


def statement_error(
    address: ServerAddress, error: BaseException | None, *, was_committing: bool
) -> DatabaseError:
    state = getattr(error, "sqlstate", None) or ""
    if state.startswith(_AWAY_STATES) or (
        isinstance(error, psycopg.OperationalError) and not state
    ):
        if not was_committing:
            return away(address)
        text = tr("The connection to the database {} broke just as a change was being stored.")
        return CommitInDoubtError(text.format(address))
    if state in _CAUSES:
        return DatabaseError(tr(_CAUSES[state]).format(address))
    reason = type(error).__name__
    if isinstance(error, psycopg.IntegrityError | psycopg.errors.RaiseException):
        reason = error.diag.message_primary or reason  # It names a rule, and no value.
    return DatabaseError(tr("The database {} refused the operation ({}).").format(address, reason))
