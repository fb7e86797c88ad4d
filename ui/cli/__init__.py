"""The command line and the runs that need no window. Start at `main.py`."""
