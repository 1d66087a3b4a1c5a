"""What stands around every page: the clinic's name, the menu, and icons."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django import template
from django.contrib.staticfiles import finders
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.safestring import mark_safe
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from beautyclinic.accounts import branding
from beautyclinic.web.access import RULES

register = template.Library()


class Section(NamedTuple):
    route: str
    label: object
    icon: str
    folders: tuple[str, ...]  # how its pages' addresses begin


_SECTIONS = (
    Section("today", _("Today"), "calendar-check", ("today",)),
    Section("patients", _("Patients"), "users", ("patients", "visits", "photos", "compare", "operations")),
    Section("cohorts", _("Cohorts"), "chart-column", ("cohorts", "questionnaires")),
    Section("rating", pgettext_lazy("the task of rating photos", "Rating"), "star", ("rate",)),
    Section("studies", _("Studies"), "clipboard-list", ("studies", "questions", "imports")),
    Section("models", _("Models"), "brain", ("models", "training")),
    Section(
        "people", _("Settings"), "settings", ("people", "erase", "clinic", "lists", "references", "audit", "status")
    ),
)


def context(request: HttpRequest) -> dict[str, object]:
    roles, folder = set(getattr(getattr(request, "user", None), "roles", ())), request.path.split("/")[1]
    menu = [(one, folder in one.folders) for one in _SECTIONS if roles.intersection(RULES[one.route].roles or ())]
    return {"clinic": SimpleLazyObject(branding.clinic), "menu": menu}


@register.simple_tag
@cache
def icon(name: str) -> str:
    drawing = Path(str(finders.find(f"vendor/lucide/{name}.svg"))).read_text()
    strokes = " ".join(re.sub(r"(?s).*<svg.*?>", "", drawing).split())
    return mark_safe(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{strokes}')
