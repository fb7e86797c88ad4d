"""What a headless run shows of its work, be it a still or a sequence."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from core.cluster.connection import Workers
from ui.terminal.console import console, count


def describe_workers(workers: Workers) -> str:
    return count(workers.count, "CPU worker" if workers.arch == "cpu" else "GPU worker")


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    bar = Progress(
        BarColumn(),
        TextColumn(f"{{task.fields[count]}}/{{task.fields[goal]}} {unit},"),
        TimeElapsedColumn(),
        TextColumn("spent,"),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        redirect_stdout=False,
    )
    with bar, redirect_stdout(sys.stderr):  # Ray prints there when it loses a worker.
        yield bar
