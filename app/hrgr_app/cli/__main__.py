"""`python -m hrgr_app.cli`, for where the `hrgr` script is not on the path."""

from hrgr_app.cli.main import main

main()
