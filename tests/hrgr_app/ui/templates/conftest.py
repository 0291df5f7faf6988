import pytest

from tests.support.curating import TemplatesDriver


@pytest.fixture
def open_driver(open_desk):
    return lambda **options: TemplatesDriver(open_desk(**options))


@pytest.fixture
def driver(open_driver):
    return open_driver()
