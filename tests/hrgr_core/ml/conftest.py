import pytest
import torch

from hrgr_core.ml.agent.network import HrgrAgent
from hrgr_core.ml.training.agent_stages import build_repertoire
from hrgr_core.text.catalogue import FINDINGS
from tests.support.toy_collection import BIG_HEART, NORMAL, quick_settings


@pytest.fixture(scope="session")
def repertoire():
    """The stock templates, and a generator that has the words to break any rule."""
    extra = "There is a small left effusion and a large nodule. Mild edema, no pneumothorax."
    return build_repertoire([NORMAL, BIG_HEART, extra] * 3, FINDINGS, quick_settings())


@pytest.fixture
def new_agent(repertoire):
    def build(seed=0, **changes):
        settings = quick_settings({f"agent.{name}": value for name, value in changes.items()})
        torch.manual_seed(seed)
        sizes = len(repertoire.template_ids), len(repertoire.vocabulary), len(FINDINGS)
        return HrgrAgent(settings.agent, *sizes).eval()

    return build
