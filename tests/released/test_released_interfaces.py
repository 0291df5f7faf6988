"""What a program that was written against any release may rely on."""

import gzip
import inspect
import json
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from hrgr_app.ui.templates.words import TemplateWords
from hrgr_core.text.english import English
from hrgr_core.text.language import Language
from hrgr_core.text.languages import language


def breach(module, name, released):
    """What a caller of that release would meet, if anything."""
    try:
        found = reduce(getattr, name.split("."), import_module(module))
    except (ImportError, AttributeError):
        return "is gone"
    if released is None:
        return None
    today = inspect.signature(found)
    placed = [each.rstrip("=") for each in released if not each.startswith("*")]
    in_order = [p.name for p in today.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    if in_order[: len(placed)] != placed:
        return f"takes {in_order} in place of {placed}"
    for call in (released, [each for each in released if not each.endswith("=")]):
        named = {each.strip("*="): None for each in call if each.startswith("*")}
        try:
            today.bind(*[None] * (len(call) - len(named)), **named)
        except TypeError as error:
            return str(error)
    return None


def test_every_released_name_is_there_and_takes_the_calls_that_it_took():
    packed = Path(__file__).with_name("interfaces.json.gz").read_bytes()
    released = json.loads(gzip.decompress(packed))
    assert released["hrgr_db.database"]["Database.__init__"] == ["self", "file"]
    breaches = [
        f"{module}.{name}: {problem}"
        for module, names in released.items()
        for name, parameters in names.items()
        if (problem := breach(module, name, parameters))
    ]
    assert not breaches, "\n".join(breaches)


def test_a_language_of_its_own_has_no_more_to_define():
    released = {
        "sentence_spans",
        "join",
        "tokens",
        "sentence",
        "tidy",
        "words",
        "without_comparison",
        "_stems",
    }
    assert Language.__abstractmethods__ <= released


def test_a_groups_findings_are_named_in_the_language_that_is_given(qapp):
    entry = SimpleNamespace(mentions=English().read("No pneumothorax.").mentions)
    assert TemplateWords().findings(entry, language("zh")).endswith("气胸")
