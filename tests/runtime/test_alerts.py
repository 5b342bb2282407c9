"""What an alert carries, pictures, and what is said of zones while the camera is down."""

import json
import re
import stat
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from queue import SimpleQueue

import cv2
import numpy as np
import pytest

import edge
from edge.outputs.pictures import YELLOW
from tests.runtime.rig import BOX, ROOT, first, scene, until

GATE = '[[zones]]\nname = "gate"\nline = [[95, 0], [95, 120]]\ninward = "right"\n'
BOX_FLAG = ",".join(map(str, BOX))


def yellow_span(jpeg):
    """The leftmost and rightmost columns of the box that is drawn."""
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    columns = np.flatnonzero((abs(image[50:70] - np.array(YELLOW)).sum(2) < 130).mean(0) > 0.8)
    return columns.min(), columns.max()


def test_an_alert_comes_with_the_picture_of_its_moment(home, service, launch):
    (home / "config.toml").write_text(GATE)
    running = service("--box", BOX_FLAG, "--config", "config.toml")
    watch = launch("watch", "--socket", "s", "--on", "cross:gate:out", "--picture", "--json")
    alert = json.loads(watch.stdout.readline())
    picture, (x, _, w, _) = Path(alert["picture"]), alert["box"]
    assert (alert["direction"], alert["wall"]) == ("out", pytest.approx(time.time(), abs=60))
    assert yellow_span(picture.read_bytes()) == pytest.approx((x, x + w), abs=3)
    assert stat.S_IMODE(picture.parent.stat().st_mode) == 0o700
    for process in watch, running:
        process.terminate()
        process.wait()
    assert not picture.parent.exists()
    assert not [path for path in home.rglob("*") if path.is_file() and b"JFIF" in path.read_bytes()]


def test_snapshots_counts_and_zones_while_the_camera_comes_and_goes(home, service, launch):
    (home / "config.toml").write_text(GATE + '[[zones]]\nname = "top"\npolygon = [[0, 0], [160, 0], [160, 9]]\n')
    service("--box", BOX_FLAG, "--config", "config.toml")
    watch = launch("watch", "--socket", "s")
    with edge.Client(home / "s") as client:
        status = first(client, lambda message: message.get("counts", {}).get("gate", {}).get("out"))
        assert (status["zones"]["top"], status["counts"]["top"]) == ("clear", {"enter": 0, "present": 0})
        assert any(re.search(r"counts: gate: out \d+, in [1-9]", line) for line in watch.stdout)
        assert launch("ctl", "--socket", "s", "snapshot", "now.jpg").wait() == 0
        assert cv2.imread(str(home / "now.jpg")).shape == (120, 160, 3)
        frame = client.latest()
        assert 0 <= client.age_s(frame) < 30

        (home / "no-camera").touch()
        began = time.monotonic()
        assert first(client, lambda message: message.get("problems"))["zones"] == {"gate": "unknown", "top": "unknown"}
        assert "top (unknown)" in launch("ctl", "--socket", "s", "status").stdout.read()
        assert "no picture is arriving" in launch("ctl", "--socket", "s", "snapshot", "then.jpg").stderr.read()
        assert not (home / "then.jpg").exists()
        assert time.monotonic() - began <= client.age_s(frame) + 0.01


def test_the_docs_phone_notification_reaches_a_server(home, service, launch):
    posts = SimpleQueue()

    class Phone(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.put((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    [script] = re.findall(
        r"```python\n#!/usr/bin/python3\n(.*?ntfy.*?)```", (ROOT / "docs/alerts.md").read_text(), re.S
    )
    with HTTPServer(("127.0.0.1", 0), Phone) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        script, count = re.subn(r"https://ntfy\.sh", f"http://127.0.0.1:{server.server_port}", script)
        assert count == 1
        (home / "notify").write_text(f"#!{sys.executable}\nimport os; os.environ['no_proxy'] = '*'\n{script}")
        (home / "notify").chmod(0o755)
        (home / "config.toml").write_text(GATE.replace("gate", "Tür & Tor"))
        service("--box", BOX_FLAG, "--config", "config.toml")
        launch("watch", "--socket", "s", "--on", "cross", "--picture", "--exec", "./notify")
        try:
            path, body = posts.get(timeout=60)
        finally:
            server.shutdown()
    assert re.search(r"message=Something.*T%C3%BCr\+%26\+Tor.*\d\d%3A\d\d", path)
    assert body.startswith(b"\xff\xd8")


def test_muted_events_are_logged_and_counted(home):
    zone = {"name": "gate", "line": [[95, 0], [95, 120]], "cooldown_s": 60}
    with edge.Runtime({"socket": "off", "log": home / "log", "zones": [zone], "boxes": [BOX]}) as runtime:
        said = [message for index in range(240) for message in runtime.step(scene(index), index / 30)]
        assert runtime.status()["counts"] == {"gate": {"left": 2, "right": 2}}
    starts = [message for message in said if message.get("phase") == "start"]
    assert [message["type"] for message in starts] == ["event", "event", "muted", "muted"]
    assert [message for message in edge.read_log(home / "log") if message.get("phase") == "start"] == starts


def test_a_zone_that_cannot_work_is_refused_with_the_reason(home, launch, runtime):
    (home / "cars.toml").write_text(GATE + 'classes = ["car"]')
    assert "needs a detector" in launch("run", "demo", "--config", "cars.toml", "--socket", "off").stderr.read()
    replies = []
    runtime.step(scene(0), 0)
    runtime.submit({"command": "zone", "zone": {"name": "far", "line": [[900, 0], [900, 500]]}}, replies.append)
    assert "outside the 160×120 picture" in until(lambda: replies)[0]["error"]
