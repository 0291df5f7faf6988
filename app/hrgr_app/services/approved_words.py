"""The words that a site has approved as report language, and those that it could approve."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hrgr_app.services.roles import Permission, require
from hrgr_app.services.settings import Setting
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import HrgrError
from hrgr_core.interop.deidentification.allowlist import Allowlist, words_in
from hrgr_core.translation import tr
from hrgr_db import critical_results, reports, signers, site_findings, studies, users
from hrgr_db.database import Transaction

APPROVED_WORDS = Setting[tuple[str, ...]]("approved_words", (), for_site=True)
_PAGE_SIZE = 200
_CONTEXT_LENGTH = 40
_LONGEST_WORD = 40


@dataclass(frozen=True)
class UnlistedWord:
    """A word that masking removes from reports, with the number of reports that use it."""

    word: str
    reports: int
    example: str
    """The word as one report has it, with the text around it."""


def read_allowlist(tx: Transaction) -> Allowlist:
    """Return the built-in allowlist with the site's approved words, and those of its findings."""
    own = (
        text
        for finding in site_findings.defined(tx)
        for text in (*finding.all_words, *finding.sentences.values())
    )
    return Allowlist(APPROVED_WORDS.read(users.get_settings(tx, None)), own)


def workspace_allowlist(workspace: Workspace) -> Allowlist:
    """Return the site's allowlist, in a transaction of its own."""
    with workspace.db.read() as tx:
        return read_allowlist(tx)


def allowlist_of_folder(chosen: Path | None) -> Allowlist:
    """Return the allowlist of the workspace in a folder, or else the built-in one.

    It creates no workspace.
    """
    folder = workspace_folder(chosen)
    if not has_workspace(folder):
        return Allowlist()
    with Workspace(folder) as workspace:
        return workspace_allowlist(workspace)


def change_approved_words(
    workspace: Workspace, *, approve: Sequence[str] = (), withdraw: Sequence[str] = ()
) -> Allowlist:
    """Change the site's list for every station, and return it. One bad word changes nothing."""
    added, removed = set(map(_one_word, approve)), set(map(_one_word, withdraw))
    with workspace.db.write() as tx:
        require(tx, workspace.reader, Permission.CURATE)
        approved = read_allowlist(tx).approved
        if unknown := removed - approved:
            raise HrgrError(tr("“{}” is not among the approved words.").format(min(unknown)))
        changed = Allowlist((approved | added) - removed)
        users.store_settings(tx, None, {APPROVED_WORDS.name: sorted(changed.approved)})
    return changed


def reader_names(tx: Transaction) -> list[str]:
    """Return the names of the workspace's users and signers, which are masked everywhere."""
    return list(dict.fromkeys([*(user.name for user in users.list_users(tx)), *signers.names(tx)]))


def unlisted_in_reports(
    workspace: Workspace, should_stop: Callable[[], bool] = lambda: False
) -> list[UnlistedWord]:
    """List the unapproved words in signed reports, except those of a known person's name."""
    with workspace.db.read() as tx:
        allowlist, names = read_allowlist(tx), set(reader_names(tx))

    def texts() -> Iterator[tuple[str, Sequence[str]]]:
        last = 0
        while not should_stop():
            with workspace.db.read() as tx:
                page = reports.signed_page(tx, last, _PAGE_SIZE)
                read = [
                    (
                        each,
                        studies.get_study(tx, each.study_id),
                        reports.addenda_of(tx, each.study_id),
                        critical_results.people_called(tx, each.study_id),
                    )
                    for each in page
                ]
            if not page:
                return
            last = page[-1].id
            for signed, study, added, called in read:
                told = signed.report.told
                people = [study.patient.identity.name, *called, *([told.person] if told else [])]
                names.update(people)
                yield (
                    "\n".join([*signed.report.sections.values(), *(a.text for a in added)]),
                    people,
                )

    found = unlisted_words(texts(), allowlist)
    known = {word for name in names for word in words_in(name)}
    return [each for each in found if each.word not in known]


def unlisted_words(
    texts: Iterable[tuple[str, Sequence[str]]], allowlist: Allowlist
) -> list[UnlistedWord]:
    """Count the unlisted words, commonest first.

    Each text comes with the names that it may hold.
    """
    counts, examples = Counter[str](), dict[str, str]()
    for text, names in texts:
        spans = dict(allowlist.unlisted_words(text, names))
        counts.update(spans.keys())
        for word, (start, end) in spans.items():
            around = text[max(start - _CONTEXT_LENGTH, 0) : end + _CONTEXT_LENGTH]
            examples.setdefault(word, " ".join(around.split()))
    ordered = sorted(counts, key=lambda word: (-counts[word], word))
    return [UnlistedWord(w, counts[w], examples[w]) for w in ordered if len(w) <= _LONGEST_WORD]


def _one_word(text: str) -> str:
    words = words_in(text)
    if len(words) != 1 or len(words[0]) > _LONGEST_WORD or any(map(str.isdigit, text)):
        raise HrgrError(tr("“{}” is not one word of letters or characters.").format(text))
    return words[0]
