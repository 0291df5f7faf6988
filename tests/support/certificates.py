"""An authority and the certificates that it issues, made with OpenSSL."""

import subprocess

from tests.support.programs import program


class Authority:
    def __init__(self, folder, name):
        self._folder, self._name = folder, name
        self.certificate, self._key = self._make(name)

    def issue(self, name, address="127.0.0.1"):
        """The `Station` fields of whoever holds it, and trusts this authority."""
        certificate, key = self._make(
            f"{self._name}-{name}",
            *("-CA", self.certificate, "-CAkey", self._key),
            *("-addext", f"subjectAltName=IP:{address}"),
            *("-addext", "basicConstraints=critical,CA:FALSE"),
        )
        return {"certificate": certificate, "private_key": key, "authority": self.certificate}

    def _make(self, name, *options):
        certificate, key = (str(self._folder / f"{name}.{end}") for end in ("crt", "key"))
        request = [
            program("openssl"),
            "req",
            "-x509",
            "-nodes",
            "-days",
            "2",
            "-subj",
            f"/CN={name}",
        ]
        curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
        files = ["-out", certificate, "-keyout", key]
        subprocess.run([*request, *curve, *files, *options], check=True, capture_output=True)
        return certificate, key
