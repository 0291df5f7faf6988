"""A real OpenLDAP server on loopback, which takes passwords only over TLS."""

import subprocess
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path

from hrgr_app.services.directory import Directory
from tests.support.certificates import Authority
from tests.support.loopback import await_port
from tests.support.ports import free_port
from tests.support.programs import program

_SUFFIX = "dc=example,dc=org"
_SETTINGS = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
modulepath /usr/lib/ldap
moduleload back_mdb
allow bind_anon_dn
{tls}
database mdb
suffix "{suffix}"
directory "{folder}"
dbnosync
"""
_TLS = """
TLSCertificateFile "{certificate}"
TLSCertificateKeyFile "{private_key}"
security simple_bind=128
"""


@contextmanager
def running_directory(folder, passwords, *, certified_for="127.0.0.1"):
    """Yield the settings for LDAPS and for StartTLS. Certified for None, it speaks no TLS."""
    authority = Authority(folder, "hospital")
    tls = _TLS.format(**authority.issue("ldap", certified_for)) if certified_for else ""
    settings = folder / "slapd.conf"
    settings.write_text(_SETTINGS.format(tls=tls, suffix=_SUFFIX, folder=folder))
    entries = [f"dn: {_SUFFIX}\nobjectClass: domain\ndc: example\n"]
    for login, password in passwords.items():
        escaped = login.replace(",", "\\,")
        entries.append(
            f"dn: uid={escaped},{_SUFFIX}\nobjectClass: account\n"
            "objectClass: simpleSecurityObject\n"
            f"uid: {login}\nuserPassword:: {b64encode(password.encode()).decode()}\n"
        )
    load = [program("slapadd"), "-f", settings]
    subprocess.run(load, input="\n".join(entries), text=True, check=True)
    ports = {"ldap": free_port()} | ({"ldaps": free_port()} if tls else {})
    urls = {scheme: f"{scheme}://127.0.0.1:{port}" for scheme, port in ports.items()}
    command = [program("slapd"), "-d", "0", "-f", settings, "-h", " ".join(urls.values())]
    with subprocess.Popen(command) as server:
        try:
            for port in ports.values():
                await_port(server, port)
            trusted = Path(authority.certificate).read_text()
            yield {s: Directory(url, f"uid={{}},{_SUFFIX}", trusted) for s, url in urls.items()}
        finally:
            server.kill()
