import socket

import pytest

from tests.support.certificates import Authority
from tests.support.orthanc import running_orthanc
from tests.support.servers import Ris


@pytest.fixture(scope="module")
def _orthanc(tmp_path_factory):
    with running_orthanc(tmp_path_factory.mktemp("orthanc")) as running:
        yield running


@pytest.fixture
def orthanc(_orthanc):
    _orthanc.reset()
    _orthanc.uses_dicomweb = False
    return _orthanc


@pytest.fixture(params=["dimse", "dicomweb"])
def either_protocol(request, orthanc):
    """Runs a test once with each protocol for `orthanc.node()`."""
    orthanc.uses_dicomweb = request.param == "dicomweb"


@pytest.fixture
def closed_port():
    """A port that refuses connections. It is held, so that no other test's server takes it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def ris():
    with Ris() as running:
        yield running


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"), "hospital")


@pytest.fixture(scope="session")
def stranger(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"), "stranger")
