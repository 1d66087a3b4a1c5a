"""Every form, tapped twice on a slow connection."""

import base64
import inspect
import re
from collections import Counter
from urllib.parse import urlsplit

import pytest
from django.urls import resolve
from django_otp.oath import totp
from playwright.sync_api import expect

from beautyclinic.web.urls import urlpatterns
from tests import factories
from tests.factories import PASSWORD
from tests.live import Site
from tests.live_site import stocked

LATENCY_MS, BETWEEN_TAPS_MS = 300, 140
SENT_BY_SCRIPTS = {"upload", "correct", "rate_answer", "rate_undo"}


def form_routes():
    def takes_a_form(view):
        source = inspect.getsource(view := getattr(view, "func", view))
        helpers = {getattr(inspect.getmodule(view), name, view) for name in re.findall(r"\b(_\w+)\(request", source)}
        sent = re.search(r"posted\(|require_POST|request\.POST|request\.method", source)
        return sent or any(map(takes_a_form, helpers - {view}))

    return (
        {route.name for route in urlpatterns if takes_a_form(route.callback)} | {"login", "logout"}
    ) - SENT_BY_SCRIPTS


class Impatient:
    def __init__(self, site, page):
        self.site, self.page, self.tried, self._posts = site, page, set(), []
        page.on("request", lambda sent: sent.method == "POST" and self._posts.append(urlsplit(sent.url).path))
        self._network = page.context.new_cdp_session(page)
        self._network.send("Network.enable")

    def send(self, path, button, **fields):
        """Checks that both taps reached the server, that nothing was done twice, and that no error shows."""
        page = self.page
        if path:
            page.goto(path if "://" in path else self.site.url + path)
        page.locator("details").evaluate_all("all => all.forEach((one) => (one.open = true))")
        for name, value in fields.items():
            self._fill(page.locator(f"main [name={name}]").first, value)
        [(logged,)], self._posts[:] = self.site.query("select coalesce(max(id), 0) from accounts_auditentry"), []
        self._delay(LATENCY_MS)
        page.get_by_role("button", name=button).first.evaluate(
            "(button, pause) => { window.tapped = true; button.click(); setTimeout(() => button.click(), pause); }",
            BETWEEN_TAPS_MS,
        )
        page.wait_for_function("() => !window.tapped && document.readyState === 'complete'")
        self._delay(0)
        [(target, taps)] = Counter(self._posts).items()
        entries = self.site.query(f"select action, patient_id from accounts_auditentry where id > {logged}")
        assert (taps, len(entries)) == (2, len(set(entries))), (target, entries)
        assert not page.locator(".errorlist").count(), (target, page.locator("main").inner_text())
        assert not re.search("could not be done|Not found|not open to you", page.locator("h1").inner_text()), target
        self.tried.add(resolve(target).url_name)
        return urlsplit(page.url).path

    def _delay(self, latency):
        unthrottled = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        self._network.send("Network.emulateNetworkConditions", unthrottled | {"latency": latency})

    @staticmethod
    def _fill(field, value):
        if value is True:
            field.check()
        elif isinstance(value, dict):
            field.set_input_files(value | {"mimeType": "application/octet-stream"})
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)


@pytest.mark.one_deployment
def test_every_form_sent_twice_acts_once_and_shows_its_first_result(tmp_path, open_page, look):
    with Site(tmp_path / "home").start("--no-workers") as site:
        user = Impatient(site, open_page(390, 800))
        passwords = {"password1": PASSWORD, "password2": PASSWORD}
        assert user.send(site.first_admin, "Save and sign in", name="A", username="a", **passwords) == "/today/"
        stock = site.call(stocked.stock)
        own_account(user)
        people(user, stock)
        records(user, stock, look)
        studies(user, stock)
        models(user, tmp_path)
        assert user.tried == form_routes()


def count(user, table):
    return user.site.query(f"select count(*) from {table}")[0][0]


def own_account(user):
    send, page = user.send, user.page
    page.goto(f"{user.site.url}/account/second-factor/")
    send("", "Turn it on", code=f"{totp(base64.b32decode(page.locator('#secret').inner_text().replace(' ', ''))):06}")
    first_codes = page.locator(".codes code").all_inner_texts()
    assert send("", "Sign out") == "/login/"
    assert send("", "Sign in", username="a", password=PASSWORD) == "/login/code/"
    assert send("", "Continue", code=first_codes[0]) == "/today/"
    send("/account/recovery-codes/", "Continue", code=first_codes[1])
    codes = page.locator(".codes code").all_inner_texts()
    send("/people/", "Require it of everybody")
    send("", "Make it optional")
    assert send("/account/second-factor/off/", "Continue", code=codes[0]) == "/account/"
    changed = {"new_password1": PASSWORD[::-1], "new_password2": PASSWORD[::-1]}
    assert send("/password/", "Save", old_password=PASSWORD, **changed) == "/today/"
    send("/account/tokens/new/", "Create")
    assert count(user, "knox_authtoken") == 2
    send("/account/", "Revoke")


def people(user, stock):
    def link_works():
        return user.page.request.get(user.page.locator("main input").input_value()).ok

    person = f"/people/{stock['colleague']}/"
    user.send("/people/invite/", "Create link", name="B", username="b", is_rater=True)
    assert link_works()
    user.send(person, "Save", name="Renamed")
    user.send(person, "Revoke their")
    user.send(person, "Reset password")
    user.page.reload()
    assert link_works()


def records(user, stock, look):
    send, visits = user.send, count(user, "patients_visit")
    two_faces, failed, _, moved, *_ = (f"/photos/{pk}/" for pk in stock["photos"])
    patient = send("/patients/new/", "Save", record_number="N-1", name="New Patient", vouched_adult=True)
    send(f"{patient}visits/new/", "Save", procedure="Genioplasty")
    assert count(user, "patients_visit") == visits + 2
    sketch = send(f"{failed}sketch/", "Save", chin="3")
    assert count(user, "presenting_sketch") == 1
    send(sketch, "Delete it")
    send("/clinic/", "Save", name="Harbour")
    send("/account/", "Save", language="en")
    send(f"{patient}edit/", "Save", notes="A note")
    send(f"{patient}diagnoses/", "Save", diagnoses=True)
    send(f"{patient}operations/new/", "Save", date="2024-05-01", procedures=True)
    [(operation,)] = user.site.query("select id from cases_operation")
    send(f"/operations/{operation}/", "Save", date="2024-05-02")
    send(f"/operations/{operation}/delete/", "Delete")
    send(f"/visits/{stock['visit']}/questionnaires/", "Save", name="OQLQ", total="20")
    sheet = {"name": "totals.csv", "buffer": f"record,stage,OQLQ\n{stock['record']},before,30".encode()}
    send("/questionnaires/import/", "Import", file=sheet)
    send("/lists/new/", "Save", name="Otoplasty")
    send("/lists/1/", "Save", retired=True)
    user.page.goto(user.site.url + patient)
    visit = user.page.locator("a", has_text="Edit visit").first.get_attribute("href")
    send(visit, "Save", stage="after")
    send(visit, "Delete this empty visit")
    send(two_faces, "Face 2")
    send(failed, "Try again")
    send("/status/", "Retry all")
    send(f"/photos/{stock['retake']}/", "Use this one")
    send("/references/facial_convexity/", "Save", population="Ours")
    send("/references/facial_convexity/", "Use the published")
    send(f"{moved}edit/", "Save", view="other")
    send(f"{moved}move/", "Continue", record_number="n-1")
    look(user.page, "move-photo")
    user.page.goto(f"{user.site.url}{send('', 'Move it')}delete/")
    look(user.page, "delete-photo")
    assert send("", "Delete it") == patient
    send("/erase/", "Erase for good", record_number="N-1", name="New Patient")
    expect(user.page.locator("main")).to_contain_text("1 patient has been erased")


def studies(user, stock):
    send = user.send
    send("/studies/new/", "Choose photos", name="Twice")
    study = send("", re.compile("^Add all"))
    send(f"{study}raters/new/", "Add", name="C", username="c", background="Nurse")
    send(f"{study}raters/paste/", "Add", raters="D\nE")
    send(f"{study}questions/new/", "Save", name="Symmetry")
    [(question,)] = user.site.query("select id from panel_question where name = 'symmetry'")
    send(f"/questions/{question}/", "Save", wording="How even?")
    send(f"/questions/{question}/", "Take this question out")
    send(study, "Leave out of training")
    send(study, "Close study")
    send("", "Reopen")
    [(seat,)] = user.site.query("select id from panel_rater where name = 'C' and user_id is not null")
    send(f"{study}raters/{seat}/remove/", "Remove")
    send(f"{study}photos/{stock['photos'][-1]}/remove/", "Remove")
    send(f"{study}delete/", "Delete")
    sheet = {"name": "sheet.csv", "buffer": f"photo,G,H\n{stock['files'][-1]},3,4\n".encode()}
    send("/imports/ratings/", "Preview", file=sheet, scale="1-5")
    preview = send("/imports/photos/", "Preview", photos={"name": "new.png", "buffer": factories.blank()})
    assert count(user, "imports_import") == 2
    user.site.call(stocked.do_general_jobs)
    send(preview, "Import")
    send(f"/studies/{stock['imported']}/screening/", re.compile("Exclude|Keep"))


def models(user, folder):
    send = user.send
    for person in range(12):
        (folder / f"{person:03}_03.jpg").touch()
    send("/studies/simulated/", "Make the study", name="Simulated", folder=str(folder))
    send("/models/", "Switch off")
    send("/models/", "Score all photos")
    send("/models/", "Refit")
    send("", "Cancel")
    send("/models/", "Roll back to London")
    send("/models/advanced/", "Activate")
    send("/models/", "Retrain")
    send("", "Cancel")
    for kind in ("pretrain", "experiment", "keypoints"):
        send(f"/training/{kind}/", "Start", folder=str(folder))
    assert count(user, "retraining_run") == 5
