import io
import json
import signal
import subprocess

import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from beautyclinic.patients.models import Photo
from tests import factories
from tests.live import Site


@pytest.mark.weights
def test_score_reports_each_file_and_fails_if_any_was_refused(db, tmp_path):
    for folder, image in {"a": factories.astronaut(), "b": factories.hopper()}.items():
        (tmp_path / folder).mkdir()
        image.save(tmp_path / folder / "face.jpg")
    names = [str(tmp_path / name) for name in ("a/face.jpg", "missing.jpg", "b/face.jpg")]
    with pytest.raises(CommandError, match="1 of 3"):
        call_command("score", *names, "--json", "--heatmaps", str(tmp_path / "maps"), stdout=(output := io.StringIO()))
    first, missing, second = map(json.loads, output.getvalue().splitlines())
    assert {"file", "score", "interval", "distribution", "warnings", "model"} <= set(first)
    assert missing["error"]["code"] == "unreadable"
    assert first["heatmap"] != second["heatmap"]
    assert Image.open(first["heatmap"]).size == (896, 896)
    assert not Photo.objects.exists()


@pytest.mark.weights
@pytest.mark.one_deployment
def test_ctrl_c_ends_a_command_without_a_traceback(tmp_path):
    factories.astronaut().save(photo := tmp_path / "face.jpg")
    site = Site(tmp_path / "home", PYTHONUNBUFFERED="1")
    with subprocess.Popen(
        [*site.program, "score", "--json", *[photo] * 1000],
        env=site.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as command:
        assert "score" in json.loads(command.stdout.readline())
        command.send_signal(signal.SIGINT)
        _, errors = command.communicate()
    assert command.returncode == 130
    assert "Traceback" not in errors
