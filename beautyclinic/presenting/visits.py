"""A patient's visits that have photos to show, and two of them side by side."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext, pgettext

from beautyclinic.assessments.series import Slot
from beautyclinic.cases.episodes import days_since_operation, follow_up_in_words
from beautyclinic.errors import Refused
from beautyclinic.measuring.pairs import Pair
from beautyclinic.patients.models import Patient, Photo, Visit
from beautyclinic.presenting.aligning import Aligned, aligned_series


@dataclass(frozen=True)
class Row:
    slot: Slot
    before: Aligned | None
    after: Aligned | None

    @cached_property
    def pair(self) -> Pair | None:
        return self.before.pair_with(self.after) if self.before and self.after else None


@dataclass(frozen=True)
class Compared:
    before: Visit
    after: Visit
    rows: list[Row]

    @property
    def whole(self) -> dict[Slot, tuple[Aligned, Aligned]]:
        return {row.slot: (row.before, row.after) for row in self.rows if row.before and row.after}

    @property
    def undated_titles(self) -> list[str]:
        """A date would help to tell who it is."""
        operated = list(self.before.patient.operations.values_list("date", flat=True))
        titles = [
            follow_up_in_words(days_since_operation(one, operated) or 0) or one.get_stage_display()
            for one in (self.before, self.after)
        ]
        return (
            titles
            if titles[0] != titles[1]
            else [pgettext("of two visits", "Earlier"), pgettext("of two visits", "Later")]
        )


class Album:
    def __init__(self, patient: Patient) -> None:
        self.series = aligned_series(Photo.objects.filter(visit__patient=patient))
        self.visits = sorted(patient.visits.filter(pk__in=self.series), key=in_time)

    def visit(self, typed: str) -> Visit:
        for visit in self.visits:
            if str(visit.pk) == typed:
                return visit
        raise Refused(gettext("That visit has no photos to show any more."))

    def usual_start(self, visit: Visit) -> Visit | None:
        """The last visit before treatment that precedes it, or else the first of all."""
        earlier = self.visits[: self.visits.index(visit)]
        return next((one for one in earlier[::-1] if one.stage == Visit.Stage.BEFORE), next(iter(earlier), None))

    def compared(self, one: Visit, other: Visit) -> Compared:
        if one == other:
            raise Refused(gettext("Choose two different visits."))
        before, after = sorted((one, other), key=in_time)
        ends = ((slot, self.series[before.pk].get(slot), self.series[after.pk].get(slot)) for slot in Slot)
        rows = [Row(slot, first, second.like(first) if first and second else second) for slot, first, second in ends]
        shown = (row for row in rows if row.before or row.after)
        return Compared(before, after, sorted(shown, key=lambda row: not (row.before and row.after)))


def in_time(visit: Visit) -> tuple[object, ...]:
    return visit.date, visit.stage == Visit.Stage.AFTER, visit.pk
