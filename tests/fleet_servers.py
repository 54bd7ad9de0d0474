"""Throw-away Redis and PostgreSQL servers on loopback. `.ci/services` installs the programs."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from edge_agent.base.paths import Paths
from edge_agent.base.settings import Settings

PREFIXES = (Path("/opt/edge-agent-services"), Path.home() / ".cache/edge-agent-services")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def box(home, **values):
    """The settings of one box of a fleet."""
    return Settings(Paths.from_environment(home), values)


def eventually(condition, patience_s=30):
    deadline = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    process = None

    def start(self):
        if self.process is None:
            self.process = subprocess.Popen(self.command, **self.options, **QUIET)
            eventually(self.is_ready)

    def kill(self):
        if self.process:
            self.process.send_signal(self.sudden_death)
            self.process.wait()
            self.process = None


class Redis(Server):
    sudden_death = 9

    def __init__(self, folder):
        self.library = pytest.importorskip("redis")
        path = os.pathsep.join([os.environ["PATH"], *(str(prefix / "redis/bin") for prefix in PREFIXES)])
        program = shutil.which("redis-server", path=path) or shutil.which("valkey-server", path=path)
        if not program:
            pytest.skip("needs Redis or Valkey: run .ci/services")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.options = {"cwd": folder}

    def client(self):
        return self.library.Redis.from_url(self.url)

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(Server):
    sudden_death = 3  # SIGQUIT: no checkpoint, but unlike SIGKILL it takes the child processes along.

    def __init__(self, folder):
        self.library = pytest.importorskip("psycopg")
        programs = _postgres_with_pgvector()
        self.options = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            self.options["user"] = "nobody"
        setup = [programs / "initdb", "-D", "data", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*setup, "--no-locale"], check=True, **self.options, **QUIET)
        self.port = free_port()
        self.command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-F"]
        self.command += ["-k", ""]
        self.url = f"postgresql://tester@127.0.0.1:{self.port}/postgres"

    def sql(self, statement):
        with self.library.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def wipe(self):
        self.sql("DROP TABLE IF EXISTS edge_agent_format, edge_agent_users, edge_agent_entries")

    def is_ready(self):
        try:
            return self.sql("SELECT 1")
        except self.library.OperationalError:
            return False


def _postgres_with_pgvector():
    for control in Path("/usr/share/postgresql").glob("*/extension/vector.control"):
        return Path("/usr/lib/postgresql", control.parts[-3], "bin")
    for prefix in PREFIXES:
        if any(prefix.glob("postgres/share/**/vector.control")):
            return prefix / "postgres/bin"
    pytest.skip("needs PostgreSQL with pgvector: run .ci/services")


@contextmanager
def running(kind):
    # Not pytest's folder, which the user `nobody` cannot enter.
    with tempfile.TemporaryDirectory(prefix="edge-agent-test-") as folder:
        server = kind(folder)
        try:
            server.start()
            yield server
        finally:
            server.kill()
