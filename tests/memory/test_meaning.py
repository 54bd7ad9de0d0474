import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from edge_agent.base import notices

pytest.importorskip("numpy")
TOPICS = (("car", "vehicle"), ("doctor", "physician"), ("ready", "rain"))


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        vectors = [[0.01 + any(word in text for word in topic) for topic in TOPICS] for text in texts]
        is_right = (self.path, self.headers["Authorization"]) == ("/v1/embeddings", "Bearer key")
        self.send_response(200 if is_right else 401)
        self.end_headers()
        self.wfile.write(
            json.dumps({"data": [{"index": i, "embedding": v} for i, v in enumerate(vectors)]}).encode()
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    with HTTPServer(("127.0.0.1", 0), Embeddings) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield {"embeddings": f"http://127.0.0.1:{server.server_port}/v1", "embeddings_api_key": "key"}
        server.shutdown()


def test_an_endpoint_finds_by_meaning_for_one_user(reopen, endpoint):
    reopen().remember("ann", "the car is on level 3")
    memory = reopen(**endpoint)
    memory.remember("ann", "my doctor is Dr Okafor")
    memory.remember("bob", "my vehicle is red")
    assert memory.relevant("ann", "where is the vehicle?") == ["the car is on level 3"]
    assert reopen(**endpoint).relevant("ann", "who is my physician?") == ["my doctor is Dr Okafor"]
    assert memory.relevant("ann", "will it rain?") == []
    memory.forget("ann", "car")
    assert memory.relevant("ann", "where is the vehicle?") == []
    assert notices.drain() == []


def test_vectors_live_in_pgvector_and_on_the_box(postgres, open_memory, endpoint):
    memory = open_memory(url=postgres.url, **endpoint)
    memory.remember("ann", "the car is on level 3")
    assert memory.relevant("ann", "vehicle")
    assert postgres.sql("SELECT vector_dims(vector) FROM edge_agent_entries") == [(3,)]
    postgres.kill()
    assert memory.relevant("ann", "vehicle") == ["the car is on level 3"]


def test_words_still_work_when_embeddings_do_not(open_memory, endpoint):
    for table, cause in (
        (endpoint | {"embeddings_api_key": "no"}, "401"),
        ({"embeddings": "gone"}, "memory pull"),
    ):
        memory = open_memory(**table)
        memory.remember("ann", "the car is on level 3")
        assert memory.relevant("ann", "vehicle") == [] and memory.relevant("ann", "car")
        assert cause in notices.drain()[0]


def test_minilm(open_memory, settings):
    pytest.importorskip("onnxruntime")
    if not (settings.paths.models / "all-MiniLM-L6-v2").is_dir():
        pytest.skip("needs `edge-agent memory pull`")
    memory = open_memory(embeddings="minilm")
    for note in ("my doctor is Dr Okafor", "I parked the car on level 3", "备用钥匙在花盆下面"):
        memory.remember("ann", note)
    assert memory.relevant("ann", "Who is my physician?") == ["my doctor is Dr Okafor"]
    assert memory.relevant("ann", "Where is my vehicle?") == ["I parked the car on level 3"]
    assert memory.relevant("ann", "Will it snow in Oslo?") == memory.relevant("ann", "明天下雨吗") == []
