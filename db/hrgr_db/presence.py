"""Noticing that an open database's file has been deleted, moved, emptied or replaced.

SQLite does not notice. It goes on writing to a file that has no name, and reports success.
"""

import os
from pathlib import Path

from hrgr_core.translation import tr
from hrgr_db.errors import DamagedDatabaseError, StorageError


class Presence:
    def __init__(self, file: Path) -> None:
        """The file as it is now is the one that must stay."""
        self._file = file
        self._opened = file.stat()

    def check(self) -> None:
        try:
            found = self._file.stat()
        except OSError as error:
            cause = tr("the workspace is no longer there; connect its disk, or put its folder back")
            raise StorageError(self._file.parent, cause) from error
        if not (found.st_size and os.path.samestat(found, self._opened)):
            cause = tr(
                "the database was replaced while it was open; close HRGR and run `hrgr check`"
            )
            raise DamagedDatabaseError(self._file, cause)
