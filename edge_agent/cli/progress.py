"""Progress of long steps, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.progress import Progress

from edge_agent.cli.terminal import unfiltered


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `advance(done, total)`. The bar appears at its first call, after any download's own."""
    progress = Progress(console=Console(file=unfiltered(sys.stderr)))
    task = progress.add_task(title)
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            if not progress.live.is_started:
                stack.enter_context(progress)
            progress.update(task, completed=done, total=total)

        yield advance
