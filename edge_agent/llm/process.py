"""A GGUF model in a child process, so that a crash or an out-of-memory kill costs one rung."""

import json
import os
import select
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from edge_agent import __version__
from edge_agent.base.back_off import BackOff
from edge_agent.llm.model import ModelUnavailable, Prompt
from edge_agent.llm.seal import fingerprint
from edge_agent.types import JsonObject

if TYPE_CHECKING:
    import subprocess

LOAD_PATIENCE_S = 120.0
_MIN_PATIENCE_S = 3.0


class LocalModel:
    """Starts its process at first use, and again with back-off after a crash or a hang."""

    def __init__(self, path: Path, threads: int, name: str = "default", reader: Path | None = None) -> None:
        self.path, self._reader = path, reader
        self._threads = threads
        self._pull = f"edge-agent model pull {name}".removesuffix(" default")
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._received = b""
        self._hung_at: float | None = None
        """While the process owes a line that nobody waits for any more: when to give up on it."""
        self._loaded = False
        self._back_off = BackOff(first_s=0.5)

    @property
    def reads(self) -> bool:
        return self._reader is not None and self._reader.is_file()

    @property
    def identity(self) -> str:
        try:
            files = [(path, path.stat()) for path in self.files]
        except OSError:
            return f"{self.path} missing"
        return " ".join(
            [*(f"{fingerprint(path, s.st_mtime_ns)} {s.st_size}" for path, s in files), __version__]
        )

    @property
    def files(self) -> list[Path]:
        return [self.path, self._reader] if self._reader and self.reads else [self.path]

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process and process.poll() is None else None

    def complete(self, prompt: Prompt, deadline: float) -> str:
        request = json.dumps({"prompt": prompt.to_json(), "deadline": deadline}, default=str).encode() + b"\n"
        if not self._lock.acquire(timeout=max(0.0, deadline - time.monotonic())):
            raise ModelUnavailable("The model was busy until the deadline.")
        try:
            self._get_ready(deadline)
            # It checks the deadline between batches, so on a slow board its word may come rather late.
            self._hung_at = deadline + max(_MIN_PATIENCE_S, (deadline - time.monotonic()) / 2)
            self._send(request, deadline)
            reply = self._receive(deadline)
            if "error" in reply:
                raise ModelUnavailable(reply["error"])
            self._back_off.succeeded()
            return str(reply["text"])
        finally:
            self._lock.release()

    def close(self) -> None:
        """End the process and free its memory. The next question starts it again."""
        if process := self._process:
            process.kill()  # Before the lock, so that a question in flight lets go of it.
        with self._lock:
            self._stop()

    def _get_ready(self, deadline: float) -> None:
        if self._process and self._loaded and self._process.poll() is not None:
            self._stop()  # It died while idle, which need not cost this question.
        if self._process is None:
            self._start()
        if not self._loaded:
            if "error" in (greeting := self._receive(deadline)):
                raise self._failed(greeting["error"])
            self._loaded = True
        elif self._hung_at is not None:
            self._receive(time.monotonic())

    def _start(self) -> None:
        import subprocess

        if not self.path.is_file():
            raise ModelUnavailable(f"No model is built yet. Run `{self._pull}` to get one.")
        if find_spec("llama_cpp") is None:
            raise ModelUnavailable(
                "llama-cpp-python is missing. Run `make run`, or install the `model` extra."
            )
        if self._back_off.is_pausing:
            raise ModelUnavailable(self._back_off.fault)
        command = [sys.executable, "-P", "-m", "edge_agent.llm.worker", str(self._threads)]
        command += map(str, self.files)
        # numpy's products here are small, so its threads would only cost memory.
        # OpenMP's long default spin turns a busy box's milliseconds into seconds.
        environment = {"GOMP_SPINCOUNT": "3000", **os.environ, "OPENBLAS_NUM_THREADS": "1"}
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
            )
        except OSError as error:
            raise self._failed(f"The model's process could not start: {error}.") from error
        self._hung_at = time.monotonic() + LOAD_PATIENCE_S

    def _send(self, request: bytes, deadline: float) -> None:
        assert self._process and self._process.stdin
        pipe = self._process.stdin.fileno()
        os.set_blocking(pipe, False)
        while request:
            if not _wait(pipe, select.POLLOUT, deadline):
                raise self._failed("The model's process stopped reading.")
            try:
                request = request[os.write(pipe, request) :]
            except BrokenPipeError:
                raise self._failed("The model's process died.") from None

    def _receive(self, deadline: float) -> JsonObject:
        assert self._process and self._process.stdout
        pipe = self._process.stdout.fileno()
        while b"\n" not in self._received:
            if not _wait(pipe, select.POLLIN, deadline):
                if self._hung_at is not None and time.monotonic() > self._hung_at:
                    raise self._failed("The model's process hung.")
                raise ModelUnavailable(
                    "The model ran out of time." if self._loaded else "The model is still loading."
                )
            if not (chunk := os.read(pipe, 1 << 16)):
                raise self._failed("The model's process died.")
            self._received += chunk
        line, _, self._received = self._received.partition(b"\n")
        self._hung_at = None
        reply: JsonObject = json.loads(line)
        return reply

    def _failed(self, fault: str) -> ModelUnavailable:
        self._stop()
        self._back_off.failed(fault)
        return ModelUnavailable(fault)

    def _stop(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
        self._process, self._received, self._hung_at, self._loaded = None, b"", None, False


def _wait(pipe: int, event: int, deadline: float) -> bool:
    poller = select.poll()
    poller.register(pipe, event)
    return bool(poller.poll(1000 * min(max(0.0, deadline - time.monotonic()), 3600)))
