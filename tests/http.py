"""A person at a live site, without a browser."""

import re

import requests

from tests.factories import PASSWORD


class Visitor:
    def __init__(self, url):
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False

    def get(self, path):
        return self.session.get(self.url + path.removeprefix(self.url), timeout=120)

    def post(self, path, data=None, **options):
        headers = {"X-CSRFToken": self.session.cookies["csrftoken"], "Origin": self.url}
        return self.session.post(self.url + path.removeprefix(self.url), data, headers=headers, timeout=120, **options)

    def accept(self, link, username="first"):
        self.get(link)
        assert self.post(
            link, {"name": username, "username": username, "password1": PASSWORD, "password2": PASSWORD}
        ).history
        return self

    def new_visit(self, record="T-1"):
        """The address to upload to."""
        details = {
            "record_number": record,
            "name": "Test patient",
            "birth_date": "1980-05-17",
            "consent": ["rating", "training"],
        }
        page = self.post("/patients/new/", details | {"visit-date": "2024-03-01", "visit-stage": "before"})
        return re.search(r"/visits/\d+/upload/", page.text)[0]

    def upload(self, address, content, name="photo.jpg"):
        response = self.post(address, files={"photo": (name, content)})
        assert response.status_code == 201, response.text
        return int(re.search(r"/photos/(\d+)/", response.headers.get("Location", response.text))[1])
