"""A site's own finding, for the tests that need one."""

from functools import cache

from hrgr_core.templates.site_findings import define_finding

SENTENCE = "There is a ring shadow in the [left|right] [upper|middle|lower] zone."
CHINESE_SENTENCE = "[左|右]肺[上|中|下]野见环形影。"


@cache
def ring_shadow():
    return define_finding(
        "Ring shadow", [SENTENCE, CHINESE_SENTENCE], ["annular density", "环形影"]
    )
