"""What the finders of options, numbers and texts have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from edge_agent.language.clause import Stretch
from edge_agent.language.marks import Mark
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.utterance import Utterance, span, touches
from edge_agent.tools.arguments import Argument, Kind


class Finder(ABC):
    """Gives a binding the arguments of its `kinds`, in three rounds that grow less certain."""

    kinds: ClassVar[tuple[Kind, ...]]

    def __init__(self, utterance: Utterance, binding: Binding) -> None:
        self._utterance, self._text = utterance, utterance.text
        self._binding, self._tool = binding, binding.tool
        self._clause, self._whole = binding.clause, span(binding.clause)

    @abstractmethod
    def from_stretches(self, argument: Argument, stretches: Sequence[Stretch]) -> None:
        """From the words that the reader pointed at."""

    @abstractmethod
    def plainly_meant(self, argument: Argument) -> None:
        """From words that show by themselves which argument they are for."""

    @abstractmethod
    def only_fit(self, argument: Argument) -> None:
        """From the one thing left in the clause that could be its value."""

    def candidates(self, argument: Argument, stretch: Stretch) -> list[Stretch]:
        """Where else the stretch holds a value for the argument."""
        return []

    def _free(self, stretch: Stretch) -> list[Mark]:
        return self._utterance.marks_in(stretch, self._binding.used)


def are_one(marks: Sequence[Mark]) -> bool:
    """Whether there are marks, and all are readings of the same words."""
    return bool(marks) and all(touches(other, [span(marks[0])]) for other in marks)
