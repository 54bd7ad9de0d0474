"""What the agent can do, with the owner's tools by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edge_agent.builtin.forms import call_of, forms_of, reply
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.language.text import as_words, language_of
from edge_agent.language.wording import join_sentences, word_list
from edge_agent.tools.pack import Pack
from edge_agent.tools.tool import Context, Tool
from edge_agent.types import Language, Result

MAX_NAMED = 30


@dataclass(frozen=True)
class Abilities:
    owned: Callable[[], Sequence[Pack]]

    def abilities(self, context: Context) -> Result:
        """Say what the agent can do."""
        language = context.language
        tools = [tool for pack in self.owned() for tool in pack.tools]
        sentences = [reply("abilities", language)]
        if context.settings.general.notes:
            sentences.append(reply("abilities_notes", language))
        for name, read_only in (("abilities_changes", False), ("abilities_reads", True)):
            labels = [_label(tool, language) for tool in tools if tool.read_only == read_only]
            if len(labels) > MAX_NAMED:
                labels[MAX_NAMED:] = [reply("more", language, count=len(labels) - MAX_NAMED)]
            if labels:
                sentences.append(reply(name, language, tools=word_list(labels, language)))
        return Result({"tools": [tool.name for tool in tools]}, join_sentences(sentences, language))


def read_abilities(context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
    return call_of("abilities", stretch) if any(forms_of("abilities", context.question, stretch)) else []


def _label(tool: Tool, language: Language) -> str:
    """The name, after whatever else the owner has called the tool in the asker's language."""
    name = as_words(tool.name)
    glosses = (one for one in (tool.description, *tool.keywords) if language_of(one) == language)
    if language_of(name) == language or not (gloss := next(glosses, "")):
        return name
    return reply("glossed", language, name=name, gloss=gloss.rstrip(".。"))
