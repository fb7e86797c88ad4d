"""Wavelight's entry point: `python app.py --help`."""

import sys

if __name__ == "__main__":
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit(
            f"error: Wavelight needs Python 3.11 to 3.13, and this is {sys.version.split()[0]}. "
            "With uv, `uv run app.py` fetches one and starts."
        )

    from ui.cli.main import main

    sys.exit(main())
