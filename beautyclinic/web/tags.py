import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import PurePosixPath

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from beautyclinic.assessments.models import ModelVersion
from beautyclinic.measuring.shaping import shape_basis
from beautyclinic.patients.models import Patient, Visit
from scoring.models.regions import GROUPS, REGIONS
from scoring.models.targets import question_label
from training.evaluation.judging import GROUPINGS, VERDICTS, Group
from training.recipes import SETTINGS

register = template.Library()
register.filter("translated", _)  # {% translate %} would look up a variable with its percent signs doubled
register.filter(shape_basis)
register.filter(question_label)
register.filter("iso_date", lambda text: date.fromisoformat(text))
register.filter("file_name", lambda path: PurePosixPath(path).name)
register.filter("lines", lambda texts: "\n".join(texts))

_LABELS: dict[str, Mapping[str, object]] = {
    "region": REGIONS | {group: label for group, (label, _regions) in GROUPS.items()},
    "sex": dict(Patient.Sex.choices),
    "stage": dict(Visit.Stage.choices),
    "setting": SETTINGS,
    "verdict": VERDICTS,
    "queue": {
        "scoring": pgettext_lazy("queue", "scoring"),
        "general": pgettext_lazy("queue", "general"),
        "training": pgettext_lazy("queue", "training"),
    },
    "job": {
        "photo": pgettext_lazy("kind of job", "photo"),
        "heatmap": pgettext_lazy("kind of job", "heatmap"),
        "card": pgettext_lazy("kind of job", "model card"),
        "landmarks": pgettext_lazy("kind of job", "landmarks"),
        "further": pgettext_lazy("kind of job", "further scores"),
        "variant": pgettext_lazy("kind of job", "simulated deformity"),
        "rescore": pgettext_lazy("kind of job", "rescore"),
        "review": pgettext_lazy("kind of job", "review"),
        "remeasure": pgettext_lazy("kind of job", "remeasure"),
        "screening": pgettext_lazy("kind of job", "screening"),
        "import": pgettext_lazy("kind of job", "import"),
        "training": pgettext_lazy("kind of job", "training"),
    },
}


@register.filter
def without_options(message: object) -> str:
    """A message names the command's option in brackets, where a page has a field."""
    return re.sub(r" ?\(--[^()]*\)", "", str(message))


@register.filter
def plain_name(name: str) -> str:
    """Of a model that a stored report names."""
    version = ModelVersion.objects.filter(name=name).first()
    return version.plain_name if version else name


@register.filter
def figure(value: float | None, digits: int = 2) -> str:
    return "\N{EN DASH}" if value is None or value == "" else f"{value:z.{digits}f}".replace("-", "\N{MINUS SIGN}")


@register.filter
def signed(value: float | None, digits: int = 2) -> str:
    return ("+" if value and round(value, digits) > 0 else "") + figure(value, digits)


@register.filter
def percent(share: float | None) -> str:
    return "\N{EN DASH}" if share is None or share == "" else f"{share:.0%}"


@register.filter
def estimate(numbers: Sequence[float] | None, digits: int = 2) -> str:
    """A value with its interval."""
    if not numbers:
        return figure(None)
    value, low, high = (figure(number, digits) for number in numbers)
    return f"{value} [{low},\N{NO-BREAK SPACE}{high}]"


@register.filter
def label(code: str, kind: str) -> object:
    return _LABELS[kind].get(code, code)


@register.filter
def by_grouping(groups: Mapping[str, list[Group]]) -> list[tuple[object, list[Group]]]:
    return [(title, groups[key]) for key, title in GROUPINGS.items()]


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return _("{seconds} s").format(seconds=round(seconds))
    return _("{minutes} min").format(minutes=round(seconds / 60))


@register.simple_tag(takes_context=True)
def with_plot(context: template.RequestContext, outcome: str) -> str:
    """This page's query, asking for one more plot."""
    query = context.request.GET.copy()
    query.setlist("plot", sorted({*query.getlist("plot"), outcome}))
    return f"?{query.urlencode()}"


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, name: str, title: str, *arguments: int) -> str:
    url = reverse(name, args=arguments)
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', url, "page" if context.request.path == url else "false", title
    )
