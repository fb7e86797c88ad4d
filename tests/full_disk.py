"""A disk that fills up, on any system but Windows."""

import sys
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def full_disk(size):
    """No file of this process can grow beyond so many bytes."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with patch.object(sys, "dont_write_bytecode", True):  # An import would leave a part of its `.pyc`.
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
