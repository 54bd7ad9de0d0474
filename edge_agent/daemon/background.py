"""Background work: loading and timing the model, bringing it back after a fault, and the packs' refresh."""

import threading
import time
from collections.abc import Callable
from datetime import datetime

from edge_agent.base import board, notices
from edge_agent.daemon.gate import Gate
from edge_agent.daemon.reload import LiveCore
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean, language_of
from edge_agent.llm.model import ModelUnavailable, Prompt, ToolSpec
from edge_agent.llm.process import LocalModel
from edge_agent.tools.matching import calls_for
from edge_agent.tools.runner import Runner
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox

_LOAD_PATIENCE_S = 120.0
_REFRESH_S = 300.0
_LOOK_FOR_BUILD_S = 10.0


class Keeper:
    def __init__(self, live: LiveCore, gate: Gate) -> None:
        self.ready = threading.Event()
        self.guests = 0
        """Clients that are using another model. The usual one is not brought back under them."""
        self.starts = 0
        self._live, self._gate = live, gate
        self._stopped = threading.Event()
        self._warm: str | None = None
        self._refreshed: tuple[object, float] = (None, 0.0)

    def start(self) -> None:
        self.every(0.5, self._tend_model)
        self.every(_LOOK_FOR_BUILD_S, self._live.adopt_new_build)
        self.every(1.0, self._live.current)
        self.every(1.0, self._refresh)

    def stop(self) -> None:
        self._stopped.set()

    def every(self, pause_s: float, chore: Callable[[], object]) -> None:
        def repeat() -> None:
            while not self._stopped.is_set():
                _reporting_faults(chore)
                self._stopped.wait(pause_s)

        threading.Thread(target=repeat, name=chore.__name__.strip("_"), daemon=True).start()

    @property
    def pid(self) -> int | None:
        model = self._gate.loaded
        return model.pid if isinstance(model, LocalModel) else None

    def _tend_model(self) -> None:
        try:
            if not self.ready.is_set():
                _reporting_faults(self._rehearse_rules)
            if self._needs_warming():
                self._warm_up()
        except ModelUnavailable:
            pass  # The gate keeps the cause, and the model spaces out its own restarts.
        finally:
            self.ready.set()

    def _needs_warming(self) -> bool:
        gate, model = self._gate, self._live.model
        if gate.closed_because or gate.length or self.guests:
            return False
        if isinstance(model, LocalModel):
            return self._warm != model.identity or model.pid is None or gate.fault is not None
        return gate.loaded is not model  # A service elsewhere is timed once, and never polled.

    def _warm_up(self) -> None:
        gate, model = self._gate, self._live.model
        identity, old_pid = model.identity, self.pid
        if self._warm not in (None, identity):
            gate.unload()
            self._warm = gate.usual_s = None
        toolbox = Toolbox(self._live.core.toolbox.standing)
        tools = tuple(ToolSpec(t.name, clean(t.description), t.parameters) for t in toolbox.tools.values())
        # The first call pays for loading and for the prompt's fixed start; the second shows the usual speed.
        for number, context in enumerate(self._samples()[: 1 if gate.usual_s else 2]):
            prompt = Prompt(context.question, tools, draft=tuple(calls_for(toolbox, context)))
            patience_s = max(10.0, 20 * gate.usual_s) if gate.usual_s else _LOAD_PATIENCE_S
            gate.complete(model, prompt, time.monotonic() + patience_s, measured=number > 0)
        is_new, self._warm = self._warm is None, identity
        self.starts += self.pid != old_pid
        settings = self._live.core.settings
        if (
            is_new
            and gate.usual_s
            and board.deadline_for(gate.usual_s) != board.deadline_for(board.question_s(settings))
        ):
            board.record_speed(settings, gate.usual_s, "daemon")  # Commands without a daemon need it too.

    def _samples(self) -> list[Context]:
        """Typical questions: those that the built-in packs list for their stock answers."""
        core = self._live.core
        entries = (entry for pack in core.toolbox.standing for entry in pack.faq if entry.fallback)
        texts = [entry.questions[0] for entry in entries] or ["Hello", "Thank you"]
        now = datetime.now().astimezone()
        return [Context(text, language_of(text), now, core.settings) for text in texts]

    def _rehearse_rules(self) -> None:
        """Have imports and patterns ready, which on a slow board would cost the first asker seconds."""
        toolbox, context = Toolbox(self._live.core.toolbox.standing), self._samples()[0]
        calls = [call for call in calls_for(toolbox, context) if toolbox.tools[call.tool].read_only]
        Runner(toolbox, context, time.monotonic() + _LOAD_PATIENCE_S).run_all(calls, context.question)

    def _refresh(self) -> None:
        core, (settings, at) = self._live.core, self._refreshed
        if self.ready.is_set() and (core.settings is not settings or time.monotonic() - at > _REFRESH_S):
            self._refreshed = core.settings, time.monotonic()
            for pack in core.toolbox.packs:
                if pack.refresh:
                    _reporting_faults(pack.refresh, core.settings)


def _reporting_faults(chore: Callable[..., object], *arguments: object) -> None:
    try:
        chore(*arguments)
    except EdgeAgentError as error:
        notices.report(str(error))
    except Exception as error:  # A pack's refresh is the owner's code, and one fault must not end the upkeep.
        notices.report(f"Background work failed with {error!r}.")
