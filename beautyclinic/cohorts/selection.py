"""Pairs each patient's visits around an operation, and says why the others are left out."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import Enum

from dateutil.relativedelta import relativedelta
from django.db.models import Q
from django.utils.translation import gettext, gettext_noop

from beautyclinic.assessments.series import Slot, at_rest_in
from beautyclinic.cases.episodes import Episode, Seen, episodes_of
from beautyclinic.cases.models import Case, Operation, Total
from beautyclinic.cases.procedures import Procedures
from beautyclinic.cohorts.criteria import Criteria, within
from beautyclinic.cohorts.shortlist import may_fit
from beautyclinic.patients.models import Patient, Photo, Visit
from beautyclinic.steps import in_steps
from training.sheets.durations import DAYS_A_MONTH


class Reason(Enum):
    """In the order in which they are checked. The first group are not wanted; the rest are, and cannot be paired."""

    DIAGNOSIS = gettext_noop("Another diagnosis, or none")
    SEX = gettext_noop("Another sex, or none recorded")
    NO_OPERATION = gettext_noop("No operation or follow-up recorded")
    PROCEDURE = gettext_noop("Other procedures")
    OPERATED = gettext_noop("Operated at another time")
    AGE = gettext_noop("Another age")
    UNDATED = gettext_noop("The operation's date is not recorded")
    AGE_UNKNOWN = gettext_noop("The birth date is not recorded")
    NO_VISIT_BEFORE = gettext_noop("No visit before the operation")
    NO_FOLLOW_UP = gettext_noop("No follow-up")
    OUTSIDE_WINDOW = gettext_noop("No follow-up within the window")
    NOTHING_BEFORE = gettext_noop("No photo at rest or questionnaire from before")
    NOTHING_AFTER = gettext_noop("No photo at rest or questionnaire from the follow-up")

    def __str__(self) -> str:
        return gettext(self.value)

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def wanted(self) -> bool:
        return self.rank > Reason.AGE.rank


_RANKS = {reason: rank for rank, reason in enumerate(Reason)}


@dataclass
class Member:
    patient: Patient
    diagnoses: list[int]
    visits: list[Seen]
    episodes: list[Episode]
    episode: Episode | None = None  # the one that counts, or that came closest
    pair: tuple[Seen, Seen] | None = None
    reason: Reason | None = None

    def age_at(self, episode: Episode) -> int | None:
        """Of an operation without a date, at the visit next to it."""
        return self.patient.age_on(episode.date or [*episode.before[-1:], *episode.after][0].date)


@dataclass
class Cohort:
    criteria: Criteria
    everybody: list[Member]
    photos: dict[int, dict[Slot, int]] = field(default_factory=dict)  # by visit: the chosen ones at rest

    @property
    def paired(self) -> list[Member]:
        return [one for one in self.everybody if one.pair]

    @property
    def without_frontals(self) -> list[Member]:
        return [
            one
            for one in self.paired
            if any(Slot.AT_REST not in self.photos.get(seen.pk, {}) for seen in one.pair or ())
        ]

    @property
    def wanted(self) -> list[Member]:
        return [one for one in self.everybody if not self.criteria.narrows or not one.reason or one.reason.wanted]

    @property
    def left_out(self) -> dict[Reason, list[Member]]:
        found = defaultdict(list)
        for one in self.everybody:
            found[one.reason].append(one)
        return {reason: found[reason] for reason in Reason if reason in found}


def select(criteria: Criteria, among: Iterable[int] | None = None) -> Cohort:
    """A patient counts once, with the first of their operations that fits and can be paired.

    Without `among`, of those who may fit.
    """
    procedures, fitting = Procedures(), {}
    patients = list(may_fit(criteria) if among is None else among)
    cohort = Cohort(criteria, [one for page in in_steps(patients) for one in _members(page, procedures)])
    for member in cohort.everybody:
        judged = [(_misfit(criteria, member, episode), episode) for episode in member.episodes]
        if own := [episode for reason, episode in judged if reason is None]:
            fitting[member.patient.pk] = own
        elif judged:
            member.reason, member.episode = max(judged, key=lambda one: one[0].rank if one[0] else 0)
        else:
            member.reason = _misfit_patient(criteria, member) or Reason.NO_OPERATION
    merits = _merits(cohort)
    for member in cohort.everybody:
        for episode in fitting.get(member.patient.pk, ()):
            if not isinstance(found := _paired(criteria, episode, merits), Reason):
                member.episode, member.pair, member.reason = episode, found, None
                break
            if member.reason is None or found.rank > member.reason.rank:
                member.episode, member.reason = episode, found
    return cohort


def pair_having(criteria: Criteria, member: Member, visits: Container[int]) -> tuple[Seen, Seen] | None:
    """A questionnaire is often filled in without photos, so other visits stand in where the pair's own lack it."""
    if not (member.pair and member.episode):
        return None
    merits = {one.pk: (one in member.pair,) for one in member.visits if one.pk in visits}
    return None if isinstance(found := _paired(criteria, member.episode, merits), Reason) else found


def months_after(episode: Episode, visit: Seen) -> float | None:
    return (visit.date - episode.date).days / DAYS_A_MONTH if episode.date else None


def _members(patients: list[int], procedures: Procedures) -> Iterator[Member]:
    visits, own = defaultdict(list), Q(patient__in=patients)
    columns = ("patient", "pk", "date", "overruled_stage", "stage", "procedure")
    seen = Visit.objects.filter(own).order_by("date", "pk")
    for patient, pk, day, overruled, stage, text in seen.values_list(*columns):
        visits[patient].append(Seen(pk, day, overruled or stage, text))
    operations: dict[int, dict[date, frozenset]] = defaultdict(lambda: defaultdict(frozenset))
    for patient, day, term in Operation.objects.filter(own).values_list("patient", "date", "procedures"):
        operations[patient][day] |= {procedures.listed[term]}
    diagnoses = dict(Case.objects.filter(own).values_list("patient", "diagnoses"))
    rows = Patient.objects.filter(pk__in=patients).defer("notes", "search_text", "key", "record_key")
    for patient in rows.order_by("pk"):
        episodes = episodes_of(visits[patient.pk], list(operations[patient.pk].items()), procedures)
        yield Member(patient, diagnoses.get(patient.pk, []), visits[patient.pk], episodes)


def _misfit_patient(criteria: Criteria, member: Member) -> Reason | None:
    if criteria.diagnoses and set(criteria.diagnoses).isdisjoint(member.diagnoses):
        return Reason.DIAGNOSIS
    return Reason.SEX if criteria.sex not in ("", member.patient.sex) else None


def _misfit(criteria: Criteria, member: Member, episode: Episode) -> Reason | None:
    done, wanted, age = {one.key for one in episode.procedures}, set(criteria.procedures), member.age_at(episode)
    by_date = (criteria.operated_from, criteria.operated_to, criteria.months_from, criteria.months_to)
    misfits = {
        Reason.PROCEDURE: not wanted <= done or (criteria.only and wanted and wanted != done),
        Reason.OPERATED: episode.date and not within(episode.date, criteria.operated_from, criteria.operated_to),
        Reason.AGE: age is not None and not within(age, criteria.age_from, criteria.age_to),
        Reason.UNDATED: not episode.date and any(end is not None for end in by_date),
        Reason.AGE_UNKNOWN: age is None and (criteria.age_from, criteria.age_to) != (None, None),
    }
    return _misfit_patient(criteria, member) or next((reason for reason, holds in misfits.items() if holds), None)


def _merits(cohort: Cohort) -> dict[int, tuple[bool, bool, bool]]:
    """Of each visit that has anything to compare: it is in the study, it has a frontal photo at rest, it has any."""
    merits: dict[int, tuple[bool, bool, bool]] = {}
    study = cohort.criteria.study
    in_study = set(study.photos.values_list("pk", flat=True)) if study else set()
    for page in in_steps([one.patient.pk for one in cohort.wanted]):
        cohort.photos |= at_rest_in(Photo.objects.filter(visit__patient__in=page))
        reported = Total.objects.filter(visit__patient__in=page).values_list("visit", flat=True)
        merits |= dict.fromkeys(reported, (False, False, False))
    for visit, photos in cohort.photos.items():
        if photos:
            merits[visit] = (not in_study.isdisjoint(photos.values()), Slot.AT_REST in photos, True)
    return merits


def _paired(criteria: Criteria, episode: Episode, merits: Mapping[int, tuple[bool, ...]]) -> tuple[Seen, Seen] | Reason:
    """Of the visits with most to compare, the last before the operation and the latest in the window."""
    timely = [one for one in episode.after if _in_window(criteria, episode, one)]
    before, after = ([one for one in visits if one.pk in merits] for visits in (episode.before, timely))
    needed = {
        Reason.NO_VISIT_BEFORE: episode.before,
        Reason.NO_FOLLOW_UP: episode.after,
        Reason.OUTSIDE_WINDOW: timely,
        Reason.NOTHING_BEFORE: before,
        Reason.NOTHING_AFTER: after,
    }
    if reason := next((reason for reason, found in needed.items() if not found), None):
        return reason
    first, second = (max(reversed(visits), key=lambda one: merits[one.pk]) for visits in (before, after))
    return first, second


def _in_window(criteria: Criteria, episode: Episode, visit: Seen) -> bool:
    """By the calendar, so that a visit on an anniversary is at exactly 12 months."""
    if not (operated := episode.date):
        return True
    first, last = (
        None if months is None else operated + relativedelta(months=int(months), days=round(months % 1 * DAYS_A_MONTH))
        for months in (criteria.months_from, criteria.months_to)
    )
    return within(visit.date, first, last)
