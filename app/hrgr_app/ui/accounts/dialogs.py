"""The dialogs in which users are added, and their roles and passwords are set."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services import accounts
from hrgr_app.services.directory import DIRECTORY
from hrgr_app.services.passwords import MIN_LENGTH
from hrgr_app.services.roles import role_names
from hrgr_app.services.settings import stored_settings
from hrgr_app.services.sign_in import IDLE_MINUTES, MAX_IDLE_MINUTES
from hrgr_app.services.users import MAX_NAME_LENGTH
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.accounts.lock_screen import password_field
from hrgr_app.ui.common.boxes import STRETCH, hbox
from hrgr_app.ui.common.dialogs import TaskDialog, button, choice
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.widgets import Table, paragraph, text_label
from hrgr_core.translation import tr
from hrgr_db.accounts import Account
from hrgr_db.records import Role, User


class AccountForm(TaskDialog):
    """A form about one account. Whoever opens it adds the rows that it needs, and then `ask`s."""

    def __init__(self, database: TaskQueue, title: str, advice: str, parent: QWidget) -> None:
        super().__init__(database, title, parent)
        self.setMinimumWidth(480)
        self._rows = QFormLayout()
        self._has_new_password = False
        self.column.addWidget(text_label(title, "heading", wraps=True))
        if advice:
            self.column.addWidget(paragraph("muted", advice))
        self.column.addLayout(self._rows)
        self.column.addWidget(self.outcome)

    def add_name(self) -> None:
        self.name = QLineEdit(maxLength=MAX_NAME_LENGTH)
        self.name.setPlaceholderText(tr("As it is to stand on reports"))
        self._rows.addRow(tr("Name"), self.name)

    def add_roles(self, roles: frozenset[Role]) -> None:
        titles = {role.value: role_names([role]) for role in (Role.RESIDENT, Role.ATTENDING)}
        chosen = next((value for value in titles if Role(value) in roles), "")
        self.reads_as = choice({**titles, "": tr("Does not report")}, chosen)
        self.administers = QCheckBox(role_names([Role.ADMINISTRATOR]))
        self.administers.setChecked(Role.ADMINISTRATOR in roles)
        self._rows.addRow(tr("Reports as"), self.reads_as)
        self._rows.addRow("", self.administers)

    def add_current_password(self) -> None:
        self.current = password_field(tr("Current password"))
        self._rows.addRow(tr("Current password"), self.current)

    def add_new_password(self, *, offers_directory: bool = False) -> None:
        self._has_new_password = True
        self.password = password_field(tr("At least {} characters").format(MIN_LENGTH))
        self.repeated = password_field(tr("The same again"))
        self._rows.addRow(tr("New password"), self.password)
        self._rows.addRow(tr("The same again"), self.repeated)
        self.login = QLineEdit(maxLength=MAX_NAME_LENGTH)
        if offers_directory:
            self._rows.addRow(tr("Or directory login"), self.login)
            self.login.textChanged.connect(self._on_login_changed)

    @property
    def roles(self) -> set[Role]:
        reading = {Role(value)} if (value := self.reads_as.currentData()) else set()
        return reading | ({Role.ADMINISTRATOR} if self.administers.isChecked() else set())

    def ask(self, make_task: Callable[[], Callable[[], object]]) -> None:
        """Open the form. On Save, `make_task` reads its fields and returns what is to be run."""

        def save() -> None:
            is_typed = self._has_new_password and self.password.isEnabled()
            if is_typed and self.password.text() != self.repeated.text():
                self.warn(tr("The two passwords differ."))
            else:
                self.ask_database(make_task(), lambda _: self.accept())

        self.save = button(tr("Save"), save, is_default=True)
        self.add_buttons([], [button(tr("Cancel"), self.reject), self.save])
        self.open()

    def _on_login_changed(self, login: str) -> None:
        for field in (self.password, self.repeated):
            field.setEnabled(not login.strip())


def ask_for_own_password(
    workspace: Workspace, database: TaskQueue, reader: Reader, user: User, parent: QWidget
) -> AccountForm:
    """Open the form in which the reader changes their password, or sets the workspace's first."""
    if reader.needs_password:
        form = AccountForm(database, tr("Change your password"), "", parent)
        form.add_current_password()
        form.add_new_password()
        change = partial(accounts.change_password, workspace, user.name)
        form.ask(lambda: partial(change, form.current.text(), form.password.text()))
        return form

    def set_first(password: str) -> None:
        accounts.set_password(workspace, user, password=password)
        reader.needs_password = True  # At once, or the next poll would lock its author out.

    advice = tr(
        "From now on, everyone in this workspace needs a password. You can then add users, and "
        "set the passwords of those who already read here."
    )
    form = AccountForm(database, tr("Choose your password"), advice, parent)
    form.add_new_password()
    form.ask(lambda: partial(set_first, form.password.text()))
    return form


class AccountsDialog(TaskDialog):
    """Lists the users, for an administrator to add to and change."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, reader: Reader, user: User, parent: QWidget
    ) -> None:
        super().__init__(database, tr("Accounts"), parent)
        self.resize(780, 460)
        self._workspace = workspace
        self._reader = reader
        self._user = user
        self._accounts: list[Account] = []
        self._has_directory = False
        self.table = Table()
        self.table.set_columns(tr("Accounts"), {tr("Name"): 0, tr("Roles"): 24, tr("Sign-in"): 24})
        self.add = button(tr("&Add a user…"), lambda: self._with_own_password(self._add))
        self.roles = button(tr("&Roles…"), lambda: self._on_chosen(self._set_roles))
        self.password = button(tr("Set the &password…"), lambda: self._on_chosen(self._reset))
        self.disable = button(tr("&Disable"), lambda: self._on_chosen(self._toggle))
        self.column.addWidget(text_label(tr("Accounts"), "heading"))
        self.column.addWidget(self.table, 1)
        self.idle_minutes = QSpinBox(minimum=1, maximum=MAX_IDLE_MINUTES)
        self.idle_minutes.setKeyboardTracking(False)
        self.idle_minutes.valueChanged.connect(self._store_idle_minutes)
        caption = text_label(tr("&Minutes before an idle window locks"))
        caption.setBuddy(self.idle_minutes)
        self.column.addLayout(hbox(caption, self.idle_minutes, STRETCH))
        self.column.addWidget(self.outcome)
        close = button(tr("Close"), self.reject, is_default=True)
        self.add_buttons([self.add, self.roles, self.password, self.disable], [close])
        self.table.itemSelectionChanged.connect(self._update_buttons)
        self._update_buttons()
        self._load()

    def _load(self) -> None:
        workspace = self._workspace

        def read() -> tuple[list[Account], dict[str, Any]]:
            return accounts.all_accounts(workspace), stored_settings(workspace, None)

        self.ask_database(read, lambda found: self._show(*found))

    def _show(self, known: list[Account], site: dict[str, Any]) -> None:
        chosen = self._chosen()
        self.table.clear()
        self._accounts, self._has_directory = known, bool(DIRECTORY.read(site).url)
        with QSignalBlocker(self.idle_minutes):
            self.idle_minutes.setValue(IDLE_MINUTES.read(site))
        self.idle_minutes.setEnabled(self._reader.needs_password)
        for row, account in enumerate(self._accounts):
            self.table.add_row(account.user.name, role_names(account.user.roles), _how(account))
            if chosen and account.user == chosen.user:
                self.table.go_to(row)
        is_anyone_out = any(not (a.has_password or a.is_disabled) for a in self._accounts)
        if not self._reader.needs_password:
            self.tell(tr("Nobody needs a password yet. A second name needs one, for everyone."))
        elif is_anyone_out:
            self.tell(tr("A user without a password cannot sign in until you set one."), "warning")
        else:
            self.tell("")

    def _store_idle_minutes(self, minutes: int) -> None:
        store = partial(accounts.set_idle_minutes, self._workspace, minutes)
        self.ask_database(store, lambda _: None)

    def _chosen(self) -> Account | None:
        return next((self._accounts[row] for row in self.table.selected_rows()), None)

    def _on_chosen(self, action: Callable[[Account], None]) -> None:
        if account := self._chosen():
            action(account)

    def _update_buttons(self) -> None:
        chosen = self._chosen()
        for each in (self.roles, self.password, self.disable):
            each.setEnabled(chosen is not None)
        self.disable.setText(tr("&Enable") if chosen and chosen.is_disabled else tr("&Disable"))

    def _with_own_password(self, then: Callable[[], object]) -> None:
        """Have the reader choose a password before anyone else, so that they are not locked out."""
        if self._reader.needs_password:
            then()
        else:
            self._ask_for_own_password().accepted.connect(lambda: then())

    def _ask_for_own_password(self) -> AccountForm:
        form = ask_for_own_password(self._workspace, self._database, self._reader, self._user, self)
        form.accepted.connect(self._load)
        return form

    def _form(self, title: str, advice: str = "") -> AccountForm:
        form = AccountForm(self._database, title, advice, self)
        form.accepted.connect(self._load)
        return form

    def _add(self) -> None:
        form = self._form(tr("Add a user"), _replaced_advice())
        form.add_name()
        form.add_roles(frozenset([Role.RESIDENT]))
        form.add_new_password(offers_directory=self._has_directory)
        add = partial(accounts.add_user, self._workspace)
        form.ask(lambda: partial(add, form.name.text(), form.roles, **_credential(form)))

    def _set_roles(self, account: Account) -> None:
        form = self._form(tr("Roles of {}").format(account.user.name))
        form.add_roles(account.user.roles)
        form.ask(lambda: partial(accounts.set_roles, self._workspace, account.user, form.roles))

    def _reset(self, account: Account) -> None:
        def ask() -> None:
            form = self._form(tr("Password of {}").format(account.user.name), _replaced_advice())
            form.add_new_password(offers_directory=self._has_directory)
            reset = partial(accounts.set_password, self._workspace, account.user)
            form.ask(lambda: partial(reset, **_credential(form)))

        if account.user == self._user:
            self._ask_for_own_password()
        else:
            self._with_own_password(ask)

    def _toggle(self, account: Account) -> None:
        task = partial(
            accounts.set_disabled, self._workspace, account.user, not account.is_disabled
        )
        self.ask_database(task, lambda _: self._load())


def _credential(form: AccountForm) -> dict[str, str]:
    return {"password": form.password.text(), "directory_name": form.login.text()}


def _replaced_advice() -> str:
    return tr("They replace this password with their own when they next sign in.")


def _how(account: Account) -> str:
    if account.is_disabled:
        return tr("Disabled")
    if login := account.credential.directory_name:
        return tr("Directory ({})").format(login)
    if account.credential.must_change:
        return tr("Temporary password")
    return tr("Password") if account.has_password else tr("No password")
