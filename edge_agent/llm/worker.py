"""The model's own process: `python -m edge_agent.llm.worker THREADS DECODER [READER]`.

It writes one JSON line when the model is loaded, then one for each request line, and ends with its input.
"""

import contextlib
import json
import signal
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from edge_agent.errors import EdgeAgentError
from edge_agent.llm.engine import OutOfTime, Weights
from edge_agent.llm.model import ModelUnavailable, Prompt
from edge_agent.llm.reader.format import PIECES_KEY
from edge_agent.llm.seal import is_intact
from edge_agent.llm.transcript import LAYOUT_KEY, LAYOUT_VERSION
from edge_agent.types import JsonObject

Complete = Callable[[Prompt, float], str]


def load(threads: int, decoder: Path, reader: Path | None = None) -> Complete:
    """Beside a reader, the decoder is loaded only when a prompt needs it, which most boxes never see."""
    for path in filter(None, (decoder, reader)):
        if not is_intact(path):
            raise EdgeAgentError(f"{path} is damaged.")
    if reader is None:
        return _decoder(decoder, threads)
    from edge_agent.llm.reader.loaded import LoadedReader

    read, decode = LoadedReader(reader, threads).complete, cache(lambda: _decoder(decoder, threads))
    return lambda prompt, deadline: (read if prompt.whole else decode())(prompt, deadline)


def _decoder(path: Path, threads: int) -> Complete:
    weights = Weights(path)
    if weights.metadata(PIECES_KEY):
        from edge_agent.llm.reader.loaded import embedding

        return embedding(weights, threads)
    layout = weights.metadata(LAYOUT_KEY)
    if layout is None:
        from edge_agent.llm.instructed import InstructedDecoder

        return InstructedDecoder(weights, threads).complete
    if layout != str(LAYOUT_VERSION):
        raise EdgeAgentError(
            f"{path} was tuned for format {layout}, and this release reads {LAYOUT_VERSION}."
        )
    from edge_agent.llm.decoder import TunedDecoder

    return TunedDecoder(weights, threads).complete


def main() -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(OSError):  # When memory runs out, lose the model and keep the agent.
        Path("/proc/self/oom_score_adj").write_text("800")
    try:
        complete = load(int(sys.argv[1]), *map(Path, sys.argv[2:]))
    except (EdgeAgentError, OSError) as error:
        _send({"error": f"{error} Run `edge-agent model pull` again, or choose another model with --model."})
        return
    _send({"ready": True})
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            _send({"text": complete(Prompt.from_json(request["prompt"]), request["deadline"])})
        except OutOfTime:
            _send({"error": "The model ran out of time."})
        except (ModelUnavailable, EdgeAgentError) as error:
            _send({"error": str(error)})


def _send(message: JsonObject) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main()
