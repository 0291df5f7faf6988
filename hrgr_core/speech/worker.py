"""What the speech process does: load Whisper, and answer the requests of `protocol`."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

from hrgr_core.errors import HrgrError
from hrgr_core.speech import protocol
from hrgr_core.speech.audio import resampled
from hrgr_core.speech.doubts import doubtful_ranges
from hrgr_core.speech.vocabulary import Vocabulary
from hrgr_core.speech.whisper import Whisper


def serve(
    folder: Path, device: str, lines: Iterable[bytes], send: Callable[[protocol.Reply], None]
) -> int:
    """Answer each request line until there are no more, and return the exit status."""
    vocabulary_for = lru_cache(maxsize=2)(Vocabulary)
    try:
        whisper = Whisper(folder, device)
        send(protocol.Ready())
        for line in lines:
            request = msgspec.json.decode(line, type=protocol.Request)
            samples = (np.frombuffer(request.sound, np.int16) / 2**15).astype(np.float32)
            vocabulary = vocabulary_for(request.language, request.site_texts)
            pieces = whisper.listen(resampled(samples, request.rate), vocabulary)
            text = "".join(piece.text for piece in pieces)
            send(protocol.Heard(request.number, text, doubtful_ranges(pieces, vocabulary)))
    except HrgrError as error:
        send(protocol.Failed(str(error)))
        return 1
    return 0
