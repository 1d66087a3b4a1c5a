"""Rules most of a large clinic out in SQL, so that only those who may fit are read and paired.

It never decides that somebody fits: `selection` does.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, Func, IntegerField, OuterRef, Q, QuerySet

from beautyclinic.cases.models import Operation
from beautyclinic.cases.procedures import Procedures
from beautyclinic.cohorts.criteria import Criteria, texts_in_use
from beautyclinic.patients.models import Patient, Visit


class _DaysBetween(Func):
    """Django's own subtraction calls back into Python for each row of SQLite."""

    function, output_field = "DATEDIFF", IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return self.as_sql(compiler, connection, template="(julianday(%(expressions)s))", arg_joiner=") - julianday(")


def may_fit(criteria: Criteria) -> Iterator[int]:
    """Everybody whom the criteria want, and some more, in the order of their records."""
    patients = Patient.objects.order_by("pk")
    if criteria.narrows:
        patients = patients.filter(_by_operation(criteria) | _by_visits(criteria))
    if criteria.sex:
        patients = patients.filter(sex=criteria.sex)
    if not criteria.diagnoses:
        return patients.values_list("pk", flat=True).iterator()
    sealed = patients.filter(case__isnull=False).values_list("pk", "case__diagnoses").iterator()
    return (pk for pk, own in sealed if not set(criteria.diagnoses).isdisjoint(own))


def _by_operation(criteria: Criteria) -> Q:
    ends = {"date__gte": criteria.operated_from, "date__lte": criteria.operated_to}
    fitting = Operation.objects.filter(patient=OuterRef("pk"), **{name: end for name, end in ends.items() if end})
    for key in criteria.procedures:
        fitting = fitting.filter(procedures=int(key)) if key.isdecimal() else fitting.none()
    return _of_age(criteria, fitting)


def _by_visits(criteria: Criteria) -> Q:
    """Where no operation is recorded, they imply one."""
    visits, procedures = Visit._base_manager.filter(patient=OuterRef("pk")), Procedures()
    found = ~Q(Exists(Operation.objects.filter(patient=OuterRef("pk")))) & _of_age(criteria, visits)
    for key in criteria.procedures:
        naming = [text for text in texts_in_use() if any(one.key == key for one in procedures.in_text(text))]
        found &= Q(Exists(visits.filter(procedure__in=naming)))
    return found


def _of_age(criteria: Criteria, events: QuerySet[Any]) -> Q:
    """At one of these, or of an unknown age."""
    days = events.alias(days=_DaysBetween("date", OuterRef("birth_date")))
    known = Q()
    if criteria.age_from is not None:
        known &= Q(days__gte=365 * criteria.age_from)
    if criteria.age_to is not None:
        known &= Q(days__lt=366 * (criteria.age_to + 1))
    return Q(Exists(days.filter(known | Q(days=None)) if known else events))
