"""`hrgr`, noting what each process of a `torchrun` learns from and the weights that it has.

torchrun ... -m tests.support.watched_training NOTES_FOLDER ARGUMENT...
"""

import json
import os
import sys
from pathlib import Path

from hrgr_app.cli.main import main
from hrgr_core.training.loop import ProcessGroup

notes = {"examples": [], "weights": []}
share, sum_gradients = ProcessGroup.share, ProcessGroup.sum_gradients


def watched_share(group, examples):
    own = share(group, examples)
    if group.size > 1:
        notes["examples"].append(own)
    return own


def watched_sum(group, parameters):
    sum_gradients(group, parameters)
    if group.size > 1:
        notes["weights"].append(sum(p.detach().sum().item() for p in parameters))


ProcessGroup.share, ProcessGroup.sum_gradients = watched_share, watched_sum
try:
    main(sys.argv[2:])
finally:
    Path(sys.argv[1], f"{os.environ['RANK']}.json").write_text(json.dumps(notes))
