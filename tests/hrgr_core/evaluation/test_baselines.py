import pytest

from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import FileError
from hrgr_core.evaluation import baselines
from hrgr_core.model.bundle import load_model


def test_a_model_that_looks_beats_the_baselines_that_do_not(toy_model, toy_collection):
    model, collection = load_model(toy_model), read_collection(toy_collection)
    systems = baselines.evaluate_model(model, collection, "test").systems
    f1 = {name: system.scores["finding_f1"].value for name, system in systems.items()}
    assert f1[baselines.MODEL] == f1[baselines.NEAREST] == 1
    assert max(f1[baselines.CONSTANT], f1[baselines.SHUFFLED]) < 0.8
    ours = systems[baselines.MODEL]
    assert (ours.distinct_drafts, systems[baselines.CONSTANT].distinct_drafts) == (2, 1)
    assert ours.gains["finding_f1"].value == 1 - f1[baselines.CONSTANT]
    assert 0.75 <= ours.retrieval_share < 1  # Every second draft has one generated sentence.
    assert ours.auc == {"cardiomegaly": 1}
    with pytest.raises(FileError, match="no study with findings in the split 'dev'"):
        baselines.evaluate_model(model, collection, "dev")
