"""Keep the decoders' complaints off standard error and out of logs: they quote patient data."""

import logging
import warnings

_NOWHERE = logging.NullHandler()


def silence_decoders() -> None:
    # A lasting filter, since warnings.catch_warnings is not safe with threads.
    warnings.filterwarnings("ignore", module=r"(pydicom|PIL)\.")
    for name in ("pydicom", "imagecodecs", "PIL"):
        logger = logging.getLogger(name)
        logger.addHandler(_NOWHERE)
        logger.propagate = False
