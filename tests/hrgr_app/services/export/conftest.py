from tests.support.exporting import clinic  # noqa: F401
