"""A report as plain text, for the clipboard or a file."""

from hrgr_core.interop.passages import (
    labelled,
    notices,
    particulars,
    passages,
    plain,
    unsigned_warning,
)
from hrgr_core.interop.record import OutgoingReport


def report_text(report: OutgoingReport) -> str:
    """An unsigned one says so at both ends, since people paste parts."""
    words, warning = report.words, unsigned_warning(report)
    blocks = [
        [warning],
        [plain(report.site.name), plain(report.site.details), words["title"]],
        [labelled(report, key, value) for key, value in particulars(report).items()],
        notices(report),
        *(
            [each.heading and words["heading"].format(heading=each.heading.upper()), each.text]
            for each in passages(report)
        ),
        [warning],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, block)) for block in blocks))) + "\n"
