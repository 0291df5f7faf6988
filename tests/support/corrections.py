"""Moving and removing studies, as someone would who has read the consequences."""

from datetime import date

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.corrections import move_study, plan_move, plan_removal, remove_study
from hrgr_db import audit
from hrgr_db.records import Identity

RIGHT = Identity("R900", "", "Right, Rita", date(1980, 5, 6), "F")
CHILD = Identity("C100", "", "Child, Carl", date(2019, 1, 1), "M")


def move(workspace, study_id, to=RIGHT, **options):
    plan = plan_move(workspace, study_id, to, **options)
    move_study(workspace, plan, "Filmed under the wrong order")
    return " ".join(plan.consequences)


def remove(workspace, study_id):
    plan = plan_removal(workspace, study_id)
    remove_study(workspace, plan, "A test film")
    return " ".join(plan.consequences)


def audit_actions(workspace, study_id=None):
    return [entry.act.value for entry in audit_trail(workspace, study_id)]


def trail_problems(workspace):
    with workspace.db.read() as tx:
        return audit.verify(tx).problems
