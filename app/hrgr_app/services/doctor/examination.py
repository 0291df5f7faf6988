"""The whole report, line by line as each part is learnt."""

from collections.abc import Iterator
from pathlib import Path

from hrgr_app.services.doctor.drafting import observe_drafting
from hrgr_app.services.doctor.observations import REINSTALL, Observation, failed
from hrgr_app.services.doctor.screen import observe_screen
from hrgr_app.services.doctor.software import observe_decoders, observe_versions
from hrgr_resources import STARTER_MODEL


def examine(workspace: Path | None) -> Iterator[Observation]:
    yield from observe_versions()
    yield from observe_screen()
    yield from observe_decoders()
    try:
        from hrgr_app.services.doctor.storage import observe_workspace
    except ImportError as error:
        stored = [failed("workspace", f"None can be opened ({error})", REINSTALL)]
        model = STARTER_MODEL
    else:
        stored, model = observe_workspace(workspace)
    yield from stored
    yield from observe_drafting(model)
