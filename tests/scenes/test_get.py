import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from edge import known_models, places
from edge.config import load_config
from edge_tools.cli import main

CONTENT = bytes(range(256)) * 40


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        body = {"/whole": CONTENT, "/cut": CONTENT[:5000], "/altered": CONTENT[::-1], "/long": CONTENT * 2}.get(
            self.path
        )
        self.send_response(302 if self.path == "/moved" else 200 if body else 404)
        self.send_header("Location", "/whole")
        self.send_header("Content-Length", str(max(len(body), len(CONTENT)) if body else 0))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        facts = {"url": f"{url}/moved", "size": len(CONTENT), "sha256": hashlib.sha256(CONTENT).hexdigest()}
        for name, model in list(known_models.KNOWN.items()):
            files = tuple(file._replace(**facts) for file in model.files)
            monkeypatch.setitem(known_models.KNOWN, name, model._replace(files=files))
        monkeypatch.setattr(places, "SERVICE_MODELS", tmp_path / "service")
        monkeypatch.setenv("EDGETRACK_MODELS", str(tmp_path / "models"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield url
        server.shutdown()


def test_a_model_is_fetched_once_and_then_known_by_name(mirror, tmp_path, capsys):
    with pytest.raises(ValueError, match="edgetrack get yolox-nano"):
        known_models.locate("yolox-nano")
    assert main(["get", "YOLOX_Nano"]) == 0
    assert known_models.locate("yolox-nano")[0].read_bytes() == CONTENT
    assert main(["get", "yolox-nano", "--from", f"{mirror}/absent"]) == 0
    assert "already there" in capsys.readouterr().out
    (tmp_path / "c.toml").write_text('[acquire]\nmethod = "yolox-nano"')
    assert load_config(tmp_path / "c.toml").acquire.detector == "yolox-nano"


@pytest.mark.parametrize(
    ("path", "said"), [("cut", "cut off"), ("altered", "SHA-256"), ("long", "SHA-256"), ("absent", "Not Found")]
)
def test_a_bad_download_leaves_nothing_and_says_so(mirror, tmp_path, capsys, path, said):
    assert main(["get", "yolox-nano", "--from", f"{mirror}/{path}"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert said in line
    assert "nothing was kept" in line
    assert list(tmp_path.iterdir()) == []


def test_a_model_of_two_files_is_kept_whole_or_not_at_all(mirror, tmp_path):
    model = known_models.KNOWN["nanotrack"]
    known_models.KNOWN["nanotrack"] = model._replace(
        files=(model.files[0], model.files[1]._replace(url=f"{mirror}/cut"))
    )
    assert main(["get", "nanotrack"]) == 2 and list(tmp_path.iterdir()) == []
    known_models.KNOWN["nanotrack"] = model
    assert main(["get", "nanotrack", "--from", mirror]) == 0
    assert [path.read_bytes() for path in known_models.locate("nanotrack")] == [CONTENT] * 2
