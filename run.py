"""Sets HRGR up in .venv beside this file, then runs it.

python run.py                  opens the app on a sample study
python run.py install          adds it to the menu too, and gives a new GPU its build of torch
python run.py offline FOLDER   makes a folder that installs it without the internet
python run.py test [ARGS...]   runs the tests; ARGS go to pytest
python run.py ARGS...          runs `hrgr ARGS...`
"""

# Any Python must be able to parse this file, so that an old one gets as far as the message.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "HRGR needs Python 3.11 or newer, and this is Python " + sys.version.split()[0] + ". "
        "Install one from https://www.python.org/downloads/ and run this command with it."
    )
if sys.maxsize < 2**32:
    sys.exit("HRGR needs a 64-bit Python, and this one is 32-bit. Install the 64-bit one.")

if __name__ == "__main__":
    from launcher.main import main

    sys.exit(main(sys.argv[1:]))
