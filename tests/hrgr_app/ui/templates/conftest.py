import pytest

from tests.support.curating import TemplatesDriver


@pytest.fixture
def open_bench(open_desk):
    return lambda **options: TemplatesDriver(open_desk(**options))


@pytest.fixture
def bench(open_bench):
    return open_bench()
