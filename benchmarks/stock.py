"""The peers that `speed.py` measures against: stock `llama_cpp.Llama`, on the same weights."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from llama_cpp import Llama, LlamaGrammar

from edge_agent.language.text import as_words
from edge_agent.llm.candidates import Candidates
from edge_agent.llm.model import Prompt, ToolSpec
from edge_agent.llm.spelling import Speller, Tokens
from edge_agent.llm.transcript import Reply, Script, Transcript


class Stock:
    def __init__(self, path: Path) -> None:
        self._llama = Llama(str(path), n_ctx=1024, n_threads=1, n_threads_batch=1, verbose=False)
        self._speller = Speller(lambda text: self._llama.tokenize(text.encode(), add_bos=False))

    def constrained(self, prompt: Prompt) -> tuple[str, float]:
        """The reply under the same prompt and grammar, with the prefix reused, and the seconds it took."""
        transcript = Transcript(self._speller, prompt)
        tokens = [*transcript.prefix(), *transcript.request()]
        grammar = LlamaGrammar.from_string(self._grammar(prompt), verbose=False)
        began = time.perf_counter()
        reply = self._llama.create_completion(tokens, grammar=grammar, temperature=0, max_tokens=200)
        return reply["choices"][0]["text"], time.perf_counter() - began

    def yardstick(self) -> float:
        """Read 20 tokens and write 35, with no grammar."""
        self._llama.reset()
        began = time.perf_counter()
        tokens = self._llama.generate(list(range(1000, 1020)), temp=0)
        for _ in range(35):
            next(tokens)
        return time.perf_counter() - began

    def one_batch(self, prompt: Prompt, reply: Reply) -> tuple[int, float]:
        """The tokens of a question and its reply, evaluated at once after the prefix."""
        prefix, script = self._script(prompt, reply)
        tokens = script.tokens[: script.choices[-1][0]]
        if list(self._llama.input_ids[: len(prefix)]) != list(prefix) or self._llama.n_tokens < len(prefix):
            self._llama.reset()
            self._llama.eval(prefix)
        self._llama.n_tokens = len(prefix)
        began = time.perf_counter()
        self._llama.eval(tokens)
        return len(tokens), time.perf_counter() - began

    def text_of(self, prompt: Prompt, reply: Reply) -> str:
        """Our reply as the stock loop would spell it."""
        _, script = self._script(prompt, reply)
        return self._text(script.tokens[len(Transcript(self._speller, prompt).request()) :])

    def _script(self, prompt: Prompt, reply: Reply) -> tuple[Tokens, Script]:
        transcript = Transcript(self._speller, prompt)
        script = Script(list(transcript.request()))
        transcript.reply(script, reply)
        return transcript.prefix(), script

    def _text(self, tokens: Sequence[int]) -> str:
        return self._llama.detokenize(list(tokens)).decode(errors="replace")

    def _grammar(self, prompt: Prompt) -> str:
        """The transcript's grammar in GBNF, for tools whose arguments are all words of the question."""
        spans = Candidates(self._speller, [prompt.question]).of("", {"type": "string"}, False)
        span = " | ".join(sorted({json.dumps(self._text(c.tokens), ensure_ascii=False) for c in spans}))
        return "\n".join(
            [
                'root ::= " no tool" | " use tool\\n" call (" and" call){0,3} (" done" | " see")',
                f"call ::= {' | '.join(map(_call_rule, prompt.tools))}",
                'spans ::= span ("\\t" span){0,11}',
                f"span ::= {span}",
            ]
        )


def _call_rule(tool: ToolSpec) -> str:
    slots = [
        f'" {as_words(name)}{":" if name in tool.parameters["required"] else "?"}" '
        f'{"spans" if schema["type"] == "array" else "span"}? "\\n"'
        for name, schema in tool.parameters["properties"].items()
    ]
    return f'(" {as_words(tool.name)}\\n" {" ".join(slots)})'
