"""Against a hub of its own, on loopback."""

import hashlib
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

from scoring import download, weights
from scoring.errors import WeightsError
from scoring.trunk import tensors
from scoring.trunk.specs import SIGLIP_BASE

RNG = np.random.default_rng(0)
TOWER = {name: RNG.random(400_000, np.float32) for name in ("a", "b")}
CHECKPOINT = save(
    {"text_model.a": RNG.random(10**6, np.float32)} | {f"vision_model.{name}": one for name, one in TOWER.items()}
)
SPEC = replace(
    SIGLIP_BASE, digest=weights.digest(TOWER), downloads={"model.safetensors": hashlib.sha256(CHECKPOINT).hexdigest()}
)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        content, ranges, breaks_after, sent = CHECKPOINT, True, None, 0

        def do_HEAD(self):
            asked = Hub.ranges and re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
            body = Hub.content[int(asked[1]) : int(asked[2]) + 1] if asked else Hub.content
            self.send_response(206 if asked else 200)
            for name, value in {"Content-Length": len(body), "ETag": '"1"', "X-Repo-Commit": SPEC.revision}.items():
                self.send_header(name, str(value))
            self.end_headers()
            return body

        def do_GET(self):
            body = self.do_HEAD()[: Hub.breaks_after]
            Hub.sent += len(body)
            self.wfile.write(body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
    monkeypatch.setattr(
        "huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{revision}/{filename}"
    )
    monkeypatch.setenv("BEAUTYCLINIC_MODELS", str(tmp_path))
    for name in weights.FACE_MODELS:
        (tmp_path / name).touch()
    yield Hub
    server.shutdown()


def test_only_the_image_tower_is_fetched_and_a_broken_download_carries_on(hub):
    hub.breaks_after = 2_200_000
    with pytest.raises(WeightsError, match="download"):
        download.ensure_weights(SPEC)
    assert not tensors.are_present(SPEC)
    download.ensure_weights(SPEC)
    assert weights.digest(tensors.image_tower(SPEC)) == SPEC.digest
    assert hub.sent < 3_400_000


def test_a_hub_without_ranges_gives_the_same_tower(hub):
    hub.ranges = False
    download.ensure_weights(SPEC)
    assert weights.digest(tensors.image_tower(SPEC)) == SPEC.digest


def test_an_altered_tower_is_not_kept(hub, tmp_path):
    hub.content = CHECKPOINT[:-4] + bytes(4)
    with pytest.raises(WeightsError, match="SHA-256"):
        download.ensure_weights(SPEC)
    assert not list(tmp_path.rglob("*.safetensors"))
