"""Pulling from a loopback hub, in a process of its own: the hub's client reads its variables on import."""

import os
import random
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

pytest.importorskip("huggingface_hub")

REVISION = "ab" * 20
MB = 1 << 20
BLOCK = random.Random(1).randbytes(MB)
DOWNLOAD = f"""
from edge_agent.llm.download import download
print(download("owner/model", "{REVISION}", "weights", lambda done, total: print(done, flush=True)))
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if self.path.startswith(f"/owner/model/resolve/{REVISION}/"):
            return self.begin(302, {"Location": "/store", "Content-Length": 0})
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.has_ranges else 0
        hub.starts.append(start)
        size = hub.megabytes * MB
        headers = {"Content-Length": size - start, "Content-Range": f"bytes {start}-{size - 1}/{size}"}
        self.begin(hub.status or (206 if start else 200), headers | hub.headers)
        for block in range(start // MB, hub.megabytes)[: hub.blocks_a_reply]:
            self.wfile.write(hub.block[max(start - block * MB, 0) :])
        if hub.stalls:
            hub.closing.wait()
        return None

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Hub(ThreadingHTTPServer):
    megabytes, block, blocks_a_reply, status, has_ranges, stalls = 4, BLOCK, None, None, True, False

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.starts, self.headers, self.closing = [], {"ETag": '"first"'}, threading.Event()
        self.cache = folder / "hub"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        url = f"http://127.0.0.1:{self.server_port}"
        self.variables = inherited | {"HF_ENDPOINT": url, "HF_HOME": str(folder), "no_proxy": "*"}

    def handle_error(self, request, client_address):
        """Clients are killed on purpose here."""

    def run(self, script=DOWNLOAD):
        command = [sys.executable, "-c", script]
        return subprocess.run(command, env=self.variables, capture_output=True, text=True)

    def download(self):
        """The file, and the process's peak memory in MB."""
        done = self.run()
        assert not done.returncode, done.stderr
        *_, path, peak_kib = done.stdout.splitlines()
        return Path(path), int(peak_kib) >> 10

    def kill_half_way(self):
        self.blocks_a_reply, self.stalls = 2, True
        command = [sys.executable, "-c", DOWNLOAD]
        with subprocess.Popen(command, env=self.variables, stdout=subprocess.PIPE) as process:
            assert any(int(done) >= 2 * MB for done in process.stdout)
            process.kill()
        self.blocks_a_reply, self.stalls = None, False


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_killed_download_goes_on_from_where_it_stopped(hub):
    hub.kill_half_way()
    assert not list(hub.cache.rglob("weights"))
    assert hub.download()[0].read_bytes() == BLOCK * 4
    assert len(hub.starts) == 2 and hub.starts[1] > 1.9 * MB
    assert not list(hub.cache.glob("*/blobs/*"))


def test_a_line_that_keeps_dropping_still_gets_there(hub):
    hub.megabytes, hub.blocks_a_reply = 9, 2
    assert hub.download()[0].read_bytes() == BLOCK * 9
    assert len(hub.starts) > 4


@pytest.mark.parametrize("change", [{"has_ranges": False}, {"headers": {"ETag": '"second"'}}])
def test_two_files_are_never_spliced(hub, change):
    hub.kill_half_way()
    vars(hub).update(change, block=BLOCK[::-1])
    assert hub.download()[0].read_bytes() == BLOCK[::-1] * 4


def test_memory_does_not_grow_with_the_file(hub):
    hub.megabytes = 160
    file, peak_mb = hub.download()
    assert file.stat().st_size == 160 * MB and peak_mb < 120
    file.unlink()


def test_what_the_hubs_own_client_stored_is_used(hub):
    (blob := hub.cache / "models--owner--model" / "blobs" / "1234").parent.mkdir(parents=True)
    (link := blob.parents[1] / "snapshots" / REVISION / "weights").parent.mkdir(parents=True)
    blob.write_bytes(b"stored")
    link.symlink_to(blob)
    assert (hub.download()[0], hub.starts) == (link, [])


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"headers": {"Content-Type": "text/html"}}, "a web page"),
        ({"megabytes": 1 << 30, "blocks_a_reply": 0}, "Free some space"),
        ({"blocks_a_reply": 0}, "again to resume"),
    ],
)
def test_a_failure_is_explained_and_never_kept_as_the_file(hub, fault, said):
    vars(hub).update(fault)
    assert said in hub.run().stderr
    assert not list(hub.cache.rglob("weights"))


def test_weights_that_fail_their_checksum_are_dropped_for_the_next_try(hub):
    pytest.importorskip("gguf")
    script = f"""
from edge_agent.llm.catalogue import CatalogueEntry
from edge_agent.llm.pull import base_folder
base_folder(CatalogueEntry("model", "", "owner/model", "{REVISION}", sha256="0" * 64))
"""
    assert "is damaged" in hub.run(script).stderr
    assert list(hub.cache.rglob("config.json")) and not list(hub.cache.rglob("model.safetensors"))
