import pytest

from hrgr_app.cli.main import main


@pytest.fixture
def hrgr(capsys):
    """Runs the command, and gives its exit status, output and error output."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
