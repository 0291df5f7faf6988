"""A process that speaks the model's protocol, and misbehaves on request.

For what the real model cannot be made to do on cue. Its drafts name their study.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

from hrgr_core.drafts import (
    CardiothoracicRatio,
    Draft,
    DraftSentence,
    DraftWarning,
    Question,
    Region,
    Source,
    WarningKind,
)
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.io.checksums import is_unchanged
from hrgr_core.model import protocol
from tests.support.drafts import a_draft


def command(behaviour="draft"):
    root = str(Path(__file__).resolve().parents[2])
    start = f"import sys; sys.path.insert(0, {root!r}); import {__name__} as m; m.serve()"
    return [sys.executable, "-c", start, behaviour]


def serve():
    behaviour = sys.argv[1]
    if behaviour == "fail_to_load":
        _say(protocol.LoadFailed("The model's weights are damaged."))
        sys.exit(1)
    print("a library's chatter", flush=True)
    _say(protocol.Ready("scripted-1"))
    templates, order = (), ()
    for line in sys.stdin.buffer:
        request = protocol.decode_request(line)
        if isinstance(request, protocol.UseTemplates):
            templates, order = request.templates, request.anatomy_order or ()
        elif behaviour == "crash":
            os._exit(3)
        elif isinstance(request, protocol.EvidenceRequest):
            maps = [[[0.0, 1.0], [0.0, 0.0]] for _ in request.images]
            _say(protocol.Evidence(request.request, request.study, maps))
        elif behaviour == "quote_templates":
            draft = a_draft(" ".join([*(template.wording for template in templates), *order]))
            _say(protocol.Drafted(request.request, request.study, draft))
        elif behaviour == "wrong_study":
            _say(protocol.Drafted(request.request, "another", _draft(request, behaviour)))
            _say(protocol.RequestFailed(request.request, request.study, "No luck."))
        else:
            _say(protocol.Drafted(request.request, request.study, _draft(request, behaviour)))


def _draft(request, behaviour):
    if behaviour == "decline":
        warning = DraftWarning(WarningKind.NOT_CHEST, "This is not a chest radiograph.")
        return Draft("scripted-1", warnings=(warning,))
    if behaviour == "read_files" and not all(is_unchanged(Path(each)) for each in request.images):
        warning = DraftWarning(WarningKind.UNREADABLE_IMAGE, "The draft lacks an image.")
        return Draft("scripted-1", warnings=(warning,))
    draft = a_draft(f"Study {request.study} has {len(request.images)} views.")
    if behaviour == "place":
        return _placed(draft, request)
    if behaviour == "assess_all":
        draft = replace(draft, sentences=draft.sentences[:2])
    if request.findings is not None:
        stated = (DraftSentence(f"There is {f}.", Source.GENERATED) for f in request.findings)
        draft = replace(draft, sentences=(*draft.sentences, *stated), described=request.findings)
    if behaviour == "later_is_worse":
        found = {"2": ("cardiomegaly",), "3": ("effusion", "mass")}.get(request.study, ())
        draft = replace(draft, likely=found)
    return replace(draft, views=(View.FRONTAL,) * len(request.images))


def _placed(draft, request):
    """Add regions on the last image. That of study 2 lies on its side and looks mirrored."""
    last = len(request.images) - 1
    mass, present, absent = (
        DraftSentence(text, Source.GENERATED)
        for text in ("There is a left lung mass.", "There is a pneumothorax.", "No pneumothorax.")
    )
    turn = Orientation(1, mirrored=True) if request.study == "2" else Orientation()
    return replace(
        draft,
        sentences=(draft.sentences[0], mass),
        probabilities={"cardiomegaly": 0.04, "mass": 0.9, "pneumothorax": 0.2},
        likely=("mass",),
        described=("mass",),
        questions=(Question("pneumothorax", 2, present, absent),),
        regions=(
            Region("mass", last, 0.6, 0.4, (0.5, 0.25, 0.75, 0.5), "left"),
            Region("pneumothorax", last, 0.2, 0.2, (0.15, 0.15, 0.3, 0.3), "right"),
        ),
        cardiothoracic_ratio=CardiothoracicRatio(
            0.5, last, ((0.375, 0.625), (0.75, 0.625)), ((0.125, 0.75), (0.875, 0.75))
        ),
        views=(*[View.LATERAL] * last, View.FRONTAL),
        orientations=(*[Orientation()] * last, turn),
    )


def _say(reply):
    sys.stdout.buffer.write(protocol.encode(reply))
    sys.stdout.buffer.flush()
