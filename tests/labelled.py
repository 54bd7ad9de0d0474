"""A reader for tests, which gives the clauses that a lesson's labels say; see training/README.md."""

import re
from dataclasses import asdict

from edge_agent.language.clause import Clause
from edge_agent.language.text import clean
from edge_agent.llm.model import ModelUnavailable, as_tags
from edge_agent.tuning.markup import parse_line
from edge_agent.types import Call


def unlabelled(line):
    """The request as a user says it."""
    return re.sub(r"^\?|\(after [^)]+\) *|\[[^]]+\] ?|<\w+:|[>~]", "", line)


class Labelled:
    """Reads the requests that it was given. It is not sure of one that opens with a question mark."""

    identity = "labelled"
    reads = True

    def __init__(self, *lines):
        self.lines = {clean(unlabelled(line)): line for line in lines}
        self.prompts = []

    def complete(self, prompt, deadline):
        self.prompts.append(prompt)
        if not prompt.whole or prompt.question not in self.lines:
            raise ModelUnavailable("That request has no labels.")
        row = self.lines[prompt.question]
        line = parse_line(row.removeprefix("?"), {tool.name: tool for tool in prompt.tools})
        clauses = [
            Clause(
                **vars(part),
                withdrawn=[at for at in line.withdrawn if part.start <= at[0] < part.end],
                follows=bool(line.after),
                sure=not row.startswith("?"),
            )
            for part in line.parts
        ]
        return as_tags("", [Call("clause", asdict(clause)) for clause in clauses], "")

    def close(self):
        pass
