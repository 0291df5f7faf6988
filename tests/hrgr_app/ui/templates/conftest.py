import pytest

from tests.support.curating import TemplatesDriver


@pytest.fixture
def open_driver(open_gui):
    return lambda **options: TemplatesDriver(open_gui(**options))


@pytest.fixture
def driver(open_driver):
    return open_driver()
