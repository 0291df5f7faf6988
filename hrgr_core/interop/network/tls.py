"""TLS 1.2 or newer, from a station's certificate files. A peer's certificate is always checked."""

import ssl
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.interop.network.peers import Station
from hrgr_core.translation import tr


def calling_context(station: Station) -> ssl.SSLContext:
    context = _context(ssl.PROTOCOL_TLS_CLIENT, station)
    if not station.authority:
        context.load_default_certs()
    return context


def listening_context(station: Station) -> ssl.SSLContext:
    context = _context(ssl.PROTOCOL_TLS_SERVER, station)
    if station.authority:
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def _context(protocol: int, station: Station) -> ssl.SSLContext:
    context = ssl.SSLContext(protocol)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    for name in filter(None, (station.authority, station.certificate, station.private_key)):
        if not Path(name).is_file():
            raise FileError(Path(name), tr("there is no such file"))
    if station.authority:
        try:
            context.load_verify_locations(station.authority)
        except OSError:
            cause = tr("this cannot be read as certificates in PEM form")
            raise FileError(Path(station.authority), cause) from None
    if station.certificate:
        try:
            # Given no password, OpenSSL would ask for one on the terminal, and wait.
            context.load_cert_chain(station.certificate, station.private_key or None, password="")
        except OSError:
            cause = tr("this needs to be a PEM certificate, with its own key and no password")
            raise FileError(Path(station.certificate), cause) from None
    return context
