import subprocess
import sys
from dataclasses import replace

from hrgr_core.model import protocol
from hrgr_core.model.bundle import load_model
from hrgr_core.model.worker import serve


def test_the_process_answers_each_request_and_outlives_a_bad_one(toy_model, toy_collection):
    image, missing = (str(toy_collection.parent / name) for name in ("41.png", "gone.png"))
    library = load_model(toy_model).action_space.library
    reworded = [replace(t, wording="双肺 clear.") if t.id == "lungs-clear" else t for t in library]
    requests = [
        protocol.DraftRequest(1, "甲", (image,)),
        protocol.DraftRequest(2, "b", (image,), ("no_such_finding",)),
        protocol.UseTemplates(tuple(reworded)),
        protocol.DraftRequest(3, "c", (missing, image)),
        protocol.EvidenceRequest(4, "c", (missing, image), ("cardiomegaly",)),
    ]
    done = subprocess.run(
        [sys.executable, "-m", "hrgr_app.child", "serve-model", str(toy_model)],
        input=b"".join(map(protocol.encode, requests)),
        capture_output=True,
        check=True,
    )
    ready, first, failed, second, evidence = map(protocol.decode_reply, done.stdout.splitlines())
    assert (first.request, first.study, first.draft.model) == (1, "甲", ready.model)
    assert first.draft.template_chances["lungs-clear"] > first.draft.template_chances["scoliosis"]
    assert (failed.request, failed.study) == (2, "b")
    assert "no_such_finding" in failed.message
    assert "双肺 clear." in [sentence.text for sentence in second.draft.sentences]
    assert "gone.png" in second.draft.warnings[0].message
    assert evidence.maps[0] is None
    assert max(map(max, evidence.maps[1])) == 1
    assert done.stderr == b""


def test_a_model_that_cannot_load_is_reported(tmp_path):
    replies = []
    assert serve(tmp_path, None, [], replies.append) == 1
    assert "not a model folder" in replies[0].message
