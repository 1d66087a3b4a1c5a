"""Who is due for photos after an operation."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, Subquery

from beautyclinic.cases.models import Operation
from beautyclinic.patients.models import Visit

DAYS = (30, 91, 183, 365)
LISTED_FOR = 30  # days
_EARLY = 0.75  # a visit this far toward a follow-up counts as it


class FollowUp(NamedTuple):
    operation: Operation
    days: int

    @property
    def due(self) -> date:
        return self.operation.date + timedelta(self.days)


def due_on(today: date) -> list[FollowUp]:
    """After each patient's latest operation. The longest overdue come first."""
    windows = Q(
        *(Q(date__range=(today - timedelta(days + LISTED_FOR), today - timedelta(days))) for days in DAYS),
        _connector=Q.OR,
    )
    later = Operation.objects.filter(patient=OuterRef("patient"), date__gt=OuterRef("date"), date__lte=today)
    visits = Visit.objects.filter(patient=OuterRef("patient")).order_by("-date").values("date")[:1]
    found = []
    for one in (
        Operation.objects.filter(windows, ~Exists(later)).annotate(seen=Subquery(visits)).select_related("patient")
    ):
        days = max(days for days in DAYS if days <= (today - one.date).days)
        if not one.seen or (one.seen - one.date).days < _EARLY * days:
            found.append(FollowUp(one, days))
    return sorted(found, key=lambda one: (one.due, one.operation.pk))
