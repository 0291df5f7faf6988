"""What a bad copy, a failing disk or a careless edit does to a file."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from hrgr_core.errors import FileError

# A share of the profile's examples, so that a profile with more of them raises these too.
with_files = settings(
    max_examples=settings.default.max_examples // 4,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
_PLACES = st.integers(0, 9999)
_BYTES = st.one_of(st.binary(min_size=1, max_size=4), st.sampled_from([bytes(64), b"\xff" * 4]))
cuts = st.tuples(st.just("cut"), _PLACES, st.just(b""))
damages = st.lists(
    st.one_of(st.tuples(st.sampled_from(["change", "insert", "drop"]), _PLACES, _BYTES), cuts),
    min_size=1,
    max_size=3,
)


def damaged(content, damage):
    for kind, place, new in damage:
        at = len(content) * place // 10_000
        rest = b"" if kind == "cut" else content[at + len(new) * (kind != "insert") :]
        content = content[:at] + new * (kind != "drop") + rest
    return content


def read_damaged(path, damage, read):
    """What `read` makes of the file once it is damaged; None if it refuses it by name."""
    path.write_bytes(damaged(path.read_bytes(), damage))
    try:
        return read(path)
    except FileError as error:
        refusal = error
    assert refusal.path.is_relative_to(path)
    assert refusal.cause
    return None
