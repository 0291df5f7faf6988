from PySide6.QtWidgets import QPlainTextEdit

from hrgr_app.ui.common.notices import NoticeList, Notifier, ProblemList


def test_many_problems_are_counted_and_go_only_by_being_shown(qtbot):
    qtbot.addWidget(notices := NoticeList())
    unread = ProblemList(Notifier(notices), notices, "import", "Problems", "There are {}.")
    unread.show(["<b>a</b>", "b"])
    assert [(each.text, each.button) for each in notices.notices()] == [("<b>a</b>\nb", "Dismiss")]

    unread.show([*unread.problems, "c", "d"])
    (notice,) = notices.notices()
    assert (notice.text, notice.button) == ("There are 4.", "Show")
    notice.on_click()
    assert notices.findChild(QPlainTextEdit).toPlainText() == "<b>a</b>\nb\nc\nd"
    assert (notices.notices(), unread.problems) == ([], [])
