import pytest
import torch

from hrgr_core.model.agent import HrgrAgent
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.training.agent_training import build_action_space
from tests.support.toy_collection import BIG_HEART, NORMAL, quick_settings


@pytest.fixture(scope="session")
def action_space():
    """The stock templates, and a generator that has the words to break any rule."""
    extra = "There is a small left effusion and a large nodule. Mild edema, no pneumothorax."
    return build_action_space([NORMAL, BIG_HEART, extra] * 3, FINDINGS, quick_settings())


@pytest.fixture
def new_agent(action_space):
    def build(seed=0, **changes):
        settings = quick_settings({f"agent.{name}": value for name, value in changes.items()})
        torch.manual_seed(seed)
        sizes = len(action_space.template_ids), len(action_space.vocabulary), len(FINDINGS)
        return HrgrAgent(settings.agent, *sizes).eval()

    return build
