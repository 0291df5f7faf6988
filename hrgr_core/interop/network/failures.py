"""How an exchange fails, told apart by whether trying again can help."""

from hrgr_core.errors import HrgrError


class PeerError(HrgrError):
    """This exchange failed, and may work later."""


class UnreachableError(PeerError):
    """No exchange with this peer can begin at present."""


class RefusedError(PeerError):
    """The peer understood and said no, and would say so again."""


class CancelledError(HrgrError):
    """This side broke off."""
