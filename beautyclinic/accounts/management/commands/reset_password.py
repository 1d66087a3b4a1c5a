from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from beautyclinic.accounts import services
from beautyclinic.accounts.models import User
from beautyclinic.commands import ClinicCommand
from beautyclinic.errors import Refused


class Command(ClinicCommand):
    help = "Ends a person's password and prints a one-time link for a new one. For a locked-out admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def run(self, **options: Any) -> None:
        user = User.objects.filter(username=User.normalize_username(options["username"])).first()
        if user is None:
            raise Refused(f"There is no user named {options['username']}.")
        path = reverse("welcome", args=[services.reset_password(actor=None, user=user)])
        self.report({"path": path}, f"Open this path on the site: {path}")
