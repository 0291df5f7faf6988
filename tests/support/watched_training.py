"""`hrgr`, noting what each process of a `torchrun` learns from and the weights that it ends with.

torchrun ... -m tests.support.watched_training NOTES_FOLDER ARGUMENT...
"""

import json
import os
import sys
from pathlib import Path

from hrgr_app.cli.main import main
from hrgr_core.training import pretraining
from hrgr_core.training.process_group import ProcessGroup

notes = {"examples": [], "weights": []}
share, descend = ProcessGroup.share, pretraining.descend


def watched_share(team, examples):
    notes["examples"].append(share(team, examples))
    return notes["examples"][-1]


def watched_descend(optimizer, *arguments):
    descend(optimizer, *arguments)
    weights = (p for group in optimizer.param_groups for p in group["params"])
    notes["weights"].append(sum(p.detach().sum().item() for p in weights))


ProcessGroup.share, pretraining.descend = watched_share, watched_descend
try:
    main(sys.argv[2:])
finally:
    Path(sys.argv[1], f"{os.environ['RANK']}.json").write_text(json.dumps(notes))
