"""The reader's choice of studies and of their order, as it is remembered."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from hrgr_app.services.settings import Setting
from hrgr_db.worklist import StatusFilter, WorklistOrder, WorklistQuery


class Period(StrEnum):
    ANY = "any"
    TODAY = "today"
    SINCE_YESTERDAY = "since_yesterday"
    WEEK = "week"
    MONTH = "month"
    BETWEEN = "between"


_DAYS_BACK = {Period.TODAY: 0, Period.SINCE_YESTERDAY: 1, Period.WEEK: 6, Period.MONTH: 29}


@dataclass(frozen=True)
class Filters:
    """The words searched for are not among them: they name patients."""

    show: StatusFilter = StatusFilter.ALL
    order: WorklistOrder = WorklistOrder.ABNORMALITY
    period: Period = Period.ANY
    between: tuple[date, date] | None = None
    signer_id: int = 0
    """0 for anyone, or no one yet."""
    searches_reports: bool = True

    def query(self, search: str, today: date, *, read_first: bool) -> WorklistQuery:
        """Under "read first" the order must not give away what the model thinks either."""
        first, last = None, None
        if self.period in _DAYS_BACK:
            first = today - timedelta(days=_DAYS_BACK[self.period])
        elif self.period is Period.BETWEEN and self.between:
            first, last = sorted(self.between)
        order = WorklistOrder.WAITING_TIME if read_first else self.order
        signer = self.signer_id or None
        return WorklistQuery(search, self.searches_reports, self.show, first, last, signer, order)


FILTERS = Setting("worklist_filters", Filters())
