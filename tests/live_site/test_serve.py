import shutil
import subprocess

import psutil
import pytest

from tests import factories
from tests.http import Visitor
from tests.live import Site, wait_for


def test_ctrl_c_stops_everything(site):
    wait_for(lambda: Visitor(site.url).get("/healthz").ok, 180, 1)
    assert "Scoring on: " in site.log.read_text()
    processes = site.processes()
    assert site.stop() == 0
    assert not psutil.wait_procs(processes, timeout=10)[1]


@pytest.mark.one_deployment
def test_beyond_loopback_needs_a_certificate(tmp_path):
    done = Site(tmp_path / "home").run("serve", "--host", "0.0.0.0", check=False)
    assert done.returncode == 1
    assert "needs TLS" in done.stderr


@pytest.mark.one_deployment
@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_with_a_certificate_the_site_speaks_tls_and_its_cookies_are_secure(tmp_path):
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=clinic -addext subjectAltName=IP:127.0.0.1"
    make += " -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *make.split()], cwd=tmp_path, check=True, capture_output=True)
    with Site(tmp_path / "home").start(
        "--no-workers", "--cert", tmp_path / "cert.pem", "--key", tmp_path / "key.pem"
    ) as site:
        doctor = Visitor(site.url)
        doctor.session.verify = str(tmp_path / "cert.pem")
        doctor.accept(site.first_admin)
        assert site.url.startswith("https://")
        assert [cookie.secure for cookie in doctor.session.cookies] == [True, True]
        assert doctor.upload(doctor.new_visit(), factories.blank())
        assert "already running" in site.run("serve", "--port=0", check=False).stderr
