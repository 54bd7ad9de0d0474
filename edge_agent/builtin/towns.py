"""What the built-in tools need of a place look-up, which is handed to them."""

from collections.abc import Callable
from typing import Protocol

from edge_agent.types import Language


class Town(Protocol):
    @property
    def timezone(self) -> str: ...

    def label(self, language: Language) -> str: ...


class Located(Protocol):
    @property
    def place(self) -> Town: ...

    @property
    def via(self) -> str:
        """`typo` for a guess, and `region` or `country` for a town that stands in for one."""


Locate = Callable[[str], Located | None]
