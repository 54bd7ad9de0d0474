"""The public agent."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Self

from edge_agent.base.paths import Paths, expanded
from edge_agent.base.settings import Settings
from edge_agent.core.assembly import Extra
from edge_agent.core.request import Request, parse_time
from edge_agent.core.turn import Core
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.model import Model
from edge_agent.types import Answer, Mode


class Agent:
    """Safe to share between threads. The model starts at the first question that needs it.

    `tools` takes tools, packs and paths of Python files; `model` a catalogue name, a GGUF file or a URL.
    `settings`, and a `Model` object as `model`, are for this project's own tests and benchmarks.
    """

    def __init__(
        self,
        *,
        tools: Sequence[Extra] = (),
        model: str | Path | Model | None = None,
        settings: Settings | None = None,
    ) -> None:
        if isinstance(tools, Extra) or not all(isinstance(extra, Extra) for extra in tools):
            raise EdgeAgentError(
                "`tools` must be a list of tools, packs and file paths. Put @tool above each function."
            )
        chosen = str(model.absolute()) if isinstance(model, Path) else model
        self._core = Core.assemble(settings or Settings.load(), tools, chosen)

    @classmethod
    def from_config(cls, path: str | Path, *, tools: Sequence[Extra] = ()) -> Self:
        """An agent with the settings in this file, or with this folder as its home."""
        path = expanded(path).absolute()
        if path.is_dir():
            return cls(tools=tools, settings=Settings.load(Paths.from_environment(home=path)))
        return cls(tools=tools, settings=Settings.load(file=path))

    def run(
        self,
        text: str,
        *,
        now: datetime | str | None = None,
        session: str | None = None,
        user: str = "owner",
        level: int | None = None,
        use_cache: bool = True,
        confirmed: bool = False,
        mode: Mode = "auto",
    ) -> Answer:
        """Answer `text`. Only a wrong argument raises; every other trouble is in the answer."""
        moment = parse_time(now) if isinstance(now, str) else now
        return self._core.answer(Request(text, moment, session, user, level, use_cache, confirmed, mode))

    def close(self) -> None:
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
