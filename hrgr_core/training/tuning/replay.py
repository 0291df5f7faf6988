"""Made-up reports of findings that the site has not seen, so that the agent does not forget them.

Each has the parent's sentences for some findings, among the normal sentences of a site's report.
"""

import random
from collections import Counter
from collections.abc import Sequence

import torch

from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.conditioning import Conditioning, ReportSoFar
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.mining import anatomy_of
from hrgr_core.training.agent_training import ReportedStudy

_MOST_FINDINGS = 3
_BATCH = 64
_FAMILIAR_FROM = 20


def replayed_reports(
    parent: HrgrAgent,
    action_space: ActionSpace,
    records: Sequence[FindingRecord],
    studies: Sequence[ReportedStudy],
    count: int,
    seed: int,
) -> list[ReportedStudy]:
    """`action_space` is the parent's. Every finding takes its turn, with common ones for company.

    One that the site has often described is left out: rehearsed round after round, the parent's
    own favourite sentence would drown the site's.
    """
    draw = random.Random(seed)
    seen = Counter(f for s in studies for f in stated_findings(s.report, action_space.language))
    unfamiliar = [record for record in records if seen[record.name] < _FAMILIAR_FROM]
    names = [record.name for record in unfamiliar]
    weights = [1 + record.positives * record.assessed for record in unfamiliar]
    barred = frozenset(r.name for r in records if r.has_places or not r.assessed)
    made: list[ReportedStudy] = []
    for start in range(0, count if names else 0, _BATCH):
        turns = range(start, min(start + _BATCH, count))
        hosts = draw.choices(studies, k=len(turns))
        conditionings = []
        for turn in turns:
            first = names[turn // 2 % len(names)] if turn % 2 else draw.choices(names, weights)[0]
            company = draw.choices(names, weights, k=draw.randrange(_MOST_FINDINGS))
            conditionings.append(Conditioning(frozenset([first, *company]), templates_only=barred))
        drafts = write_reports(
            parent, action_space, torch.stack([h.maps for h in hosts]), conditionings
        )
        for host, conditioning, draft in zip(hosts, conditionings, drafts, strict=True):
            described = [
                m.text for m in draft.actions if action_space.language.parse(m.text).stated
            ]
            report = _woven(described, host.report, conditioning, action_space.library)
            made.append(ReportedStudy(host.maps, report, conditioning))
    return made


def _woven(
    described: Sequence[str], report: str, conditioning: Conditioning, library: TemplateLibrary
) -> str:
    """A finding takes the place of the first sentence on its anatomy, or else follows the rest."""
    language, said = library.language, ReportSoFar(conditioning)
    waiting, woven = list(described), []
    for sentence in library.units(report):
        anatomy = anatomy_of(sentence, library)
        for finding in [each for each in waiting if anatomy_of(each, library) == anatomy]:
            waiting.remove(finding)
            woven.append(finding)
            said.add(language.parse(finding))
        reading = language.parse(sentence)
        if not reading.stated and said.admits(reading):
            woven.append(sentence)
            said.add(reading)
    return language.join([*woven, *waiting])
