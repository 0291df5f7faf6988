"""The address of a PostgreSQL database. It is apart from `server`, since psycopg loads slowly."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr

_PASSWORD_OPTION = re.compile(r"(?<=[?&])password=([^&]*)&?")
# The password runs to the last @, since people seldom escape the symbols in it.
_URL = re.compile(
    r"postgres(?:ql)?(?:\+psycopg)?://(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>\[[0-9a-f:.]+\]|[\w.%-]*)(?::(?P<port>\d{1,5}))?"
    r"/(?P<dbname>[^/?@]+)(?:\?(?P<options>[^@]*))?",
    re.IGNORECASE | re.DOTALL,
)
_OPTIONS = (
    *("host", "port", "user", "connect_timeout"),
    *("sslmode", "sslrootcert", "sslcert", "sslkey", "sslcrl", "channel_binding"),
    *("gssencmode", "krbsrvname"),
)


@dataclass(frozen=True)
class ServerAddress:
    """A database's URL and connection parameters. It never holds the password."""

    url: str
    parameters: dict[str, str]
    """The connection parameters, under libpq's names."""

    def __str__(self) -> str:
        return self.url.partition("?")[0]


def parse_url(url: str) -> tuple[ServerAddress, str | None]:
    """Return a URL's address, and its password if it has one. No error quotes the URL."""
    given = _PASSWORD_OPTION.search(url := url.strip())
    parts = _URL.fullmatch(_PASSWORD_OPTION.sub("", url))
    if parts is None:
        raise HrgrError(tr("A database URL has the form postgresql://USER@HOST:PORT/DATABASE."))
    options = [option for option in (parts["options"] or "").split("&") if option]
    named = dict(option.partition("=")[::2] for option in options)
    if not named.keys() <= set(_OPTIONS):
        text = tr("A database URL takes only these options: {}.")
        raise HrgrError(text.format(", ".join(_OPTIONS)))
    places = {name: parts[name] for name in ("user", "port", "dbname")}
    places["host"] = parts["host"].strip("[]")
    parameters = {name: unquote(value) for name, value in (places | named).items() if value}
    user = f"{parts['user']}@" if parts["user"] else ""
    port = f":{parts['port']}" if parts["port"] else ""
    query = f"?{'&'.join(options)}" if options else ""
    bare = f"postgresql://{user}{parts['host']}{port}/{parts['dbname']}{query}"
    password = given[1] if given else parts["password"]
    return ServerAddress(bare, parameters), unquote(password) if password else None
