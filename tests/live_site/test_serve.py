import shutil
import subprocess

import psutil
import pytest

from tests import factories
from tests.http import Visitor
from tests.live import Site, wait_for


def test_a_killed_worker_loses_nothing_and_ctrl_c_stops_everything(site):
    doctor = Visitor(site.url).accept(site.first_admin)
    address = doctor.new_visit()
    worker = site.child("scoring")
    for quality in range(80, 86):
        doctor.upload(address, factories.saved(factories.astronaut(), quality=quality))
    running = "select id from jobs_job where kind = 'photo' and status = 'running'"
    wait_for(lambda: site.query(running), pause=0.005)
    worker.kill()

    wait_for(lambda: not site.query("select id from jobs_job where status != 'done'"))
    per_photo = "select count(*) from assessments_assessment where heatmap != '' group by face_id"
    assert site.query(per_photo) == [(1,)] * 6
    assert site.child("scoring").pid != worker.pid

    processes = site.processes()
    for process in processes:
        if "gunicorn" in process.cmdline():
            assert not any("tensorflow" in mapped.path for mapped in process.memory_maps())
        for connection in process.net_connections():
            assert {end.ip for end in (connection.laddr, connection.raddr) if end} <= {"127.0.0.1"}
    assert site.stop() == 0
    assert not psutil.wait_procs(processes, timeout=10)[1]


def test_beyond_loopback_needs_a_certificate(tmp_path):
    done = Site(tmp_path / "home").run("serve", "--host", "0.0.0.0", check=False)
    assert done.returncode == 1
    assert "needs TLS" in done.stderr


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_with_a_certificate_the_site_speaks_tls_and_its_cookies_are_secure(tmp_path):
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=clinic -addext subjectAltName=IP:127.0.0.1"
    make += " -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *make.split()], cwd=tmp_path, check=True, capture_output=True)
    with Site(tmp_path / "home").start("--cert", tmp_path / "cert.pem", "--key", tmp_path / "key.pem") as site:
        doctor = Visitor(site.url)
        doctor.session.verify = str(tmp_path / "cert.pem")
        doctor.accept(site.first_admin)
        assert site.url.startswith("https://")
        assert [cookie.secure for cookie in doctor.session.cookies] == [True, True]
        assert doctor.upload(doctor.new_visit(), factories.blank())
        assert "already running" in site.run("serve", "--port=0", check=False).stderr
