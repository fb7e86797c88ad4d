"""Wavelight's entry point: `python app.py --help`."""

import sys

from ui.cli import main

if __name__ == "__main__":
    sys.exit(main())
