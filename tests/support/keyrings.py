"""A keyring in memory."""

import keyring
from keyring.backend import KeyringBackend

from hrgr_app.services import secret_store


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password

    def delete_password(self, service, username):
        del self.kept[service, username]


def use_memory_keyring(monkeypatch):
    monkeypatch.setattr(secret_store, "_session_secrets", {})
    monkeypatch.setattr(keyring.core, "_keyring_backend", kept := MemoryKeyring())
    return kept
