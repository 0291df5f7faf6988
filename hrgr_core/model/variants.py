"""The models of the paper's Table 2, as changes to any settings."""

from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The command line imports this module to list its choices, so it stays light.
    from hrgr_core.model.settings import Settings


class Variant(StrEnum):
    GENERATION = "generation"
    """No templates and no reinforcement learning."""
    RETRIEVAL = "retrieval"
    """HRGR-Agent, with its generator masked when it drafts."""
    HRG = "hrg"
    """No reinforcement learning."""
    HRGR = "hrgr"


def as_variant(settings: "Settings", variant: Variant) -> "Settings":
    if variant in (Variant.GENERATION, Variant.HRG):
        settings = replace(settings, reinforce=replace(settings.reinforce, epochs=0))
    if variant == Variant.GENERATION:
        settings = replace(settings, templates=replace(settings.templates, source="none"))
    if variant == Variant.RETRIEVAL:
        settings = replace(settings, agent=replace(settings.agent, generates=False))
    return settings
