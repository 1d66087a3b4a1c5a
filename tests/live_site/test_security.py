import base64

import pytest
from django_otp.oath import totp
from playwright.sync_api import expect

from tests.factories import PASSWORD
from tests.http import Visitor
from tests.live import Site
from tests.servers import free_port


@pytest.mark.one_deployment
def test_second_factor_token_viewer_status_and_erasure_in_the_browser(tmp_path, open_page, accept, look):
    with Site(tmp_path / "home").start("--no-workers") as site:
        page, outside = accept(open_page(820, 1000), site.first_admin, "surgeon"), []
        page.on("request", lambda sent: sent.url.startswith((site.url, "data:", "blob:")) or outside.append(sent.url))

        def click(role, name):
            page.get_by_role(role, name=name).first.click()

        def enter(label, text):
            page.get_by_label(label).fill(text)
            page.keyboard.press("Enter")

        click("link", "Your account")
        click("link", "Set it up")
        look(page, "second-factor")
        enter("Code", f"{totp(base64.b32decode(page.locator('#secret').inner_text().replace(' ', ''))):06}")
        recovery = page.locator(".codes code").first.inner_text()
        look(page, "recovery-codes")
        click("button", "Sign out")
        page.get_by_label("Username").fill("surgeon")
        enter("Password", PASSWORD)
        expect(page.locator("h1")).to_have_text("Second factor")
        look(page, "enter-code")
        enter("Code", recovery)

        click("link", "Your account")
        click("link", "New token")
        click("button", "Create")
        program = Visitor(site.url).session
        program.headers["Authorization"] = f"Bearer {page.get_by_label('Token').input_value()}"
        details = {"record_number": "A-1", "name": "Test patient", "vouched_adult": True}
        assert program.post(f"{site.url}/api/v1/patients/", json=details).status_code == 201
        click("link", "Done")
        look(page, "account")
        click("link", "The API")
        expect(page.locator("main")).to_contain_text("/api/v1/photos/")
        page.get_by_text("/api/v1/photos/", exact=True).first.click()
        look(page, "api-viewer")
        assert not outside

        page.goto(f"{site.url}/status/")
        expect(page.locator("main")).to_contain_text("None is running")
        look(page, "status")
        click("link", "People")
        click("button", "Require it of everybody")
        look(page, "people")
        click("link", "Erase a patient")
        page.get_by_label("Record number").fill("A-1")
        enter("The patient's name", "Test patient")
        expect(page.locator("main")).to_contain_text("1 patient has been erased")
        look(page, "erase")
        assert program.get(f"{site.url}/api/v1/patients/").json()["results"] == []


@pytest.mark.one_deployment
def test_behind_a_proxy_only_what_came_by_tls_is_served(tmp_path):
    site = Site(tmp_path / "home", BEAUTYCLINIC_BEHIND_PROXY="true")
    assert "Set BEAUTYCLINIC_HOSTS" in site.run("serve", check=False).stderr
    site.environment["BEAUTYCLINIC_HOSTS"] = "clinic.example"
    port = free_port()
    with site.start("--no-workers", f"--port={port}"):
        assert site.first_admin.startswith("https://clinic.example/welcome/")
        session, address = Visitor("").session, f"http://127.0.0.1:{port}/login/"
        assert session.get(address, allow_redirects=False).status_code == 301
        page = session.get(
            address, headers={"X-Forwarded-Proto": "https", "Host": "clinic.example"}, allow_redirects=False
        )
        assert (page.status_code, "Secure" in page.headers["Set-Cookie"]) == (200, True)
