import uuid
from collections.abc import Iterable
from datetime import date, timedelta
from functools import reduce
from operator import or_
from typing import Any, ClassVar, NamedTuple, Self

from django.db import models, transaction
from django.db.models import Exists, F, OuterRef, Q, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.functional import lazystr
from django.utils.translation import gettext, gettext_lazy

from beautyclinic.accounts.models import User
from beautyclinic.patients import dates, search
from beautyclinic.patients.messages import Says
from beautyclinic.patients.search import plain
from beautyclinic.vault.fields import Sealed, StoredFile
from scoring.faces.views import VIEW_LABELS, View
from scoring.text import Message, Text

ADULT_AGE = 18
VIEW_CHOICES = [(view.value, lazystr(label)) for view, label in VIEW_LABELS.items()]
COMMON = 1500  # a word with more matches fills a page sooner by reading the newest patients


class Purpose(models.TextChoices):
    RECORD = "record", gettext_lazy("Medical record")
    RATING = "rating", gettext_lazy("Panel rating")
    TRAINING = "training", gettext_lazy("Model training")
    PUBLICATION = "publication", gettext_lazy("Publication")


class Intake(models.Model):
    """An import's writing. It takes many short transactions, and one update here shows all of its rows."""

    class State(models.TextChoices):
        OPEN = "open"
        ABANDONED = "abandoned"  # its rows are being deleted
        PUBLISHED = "published"  # its audit entries and jobs are being written
        FINISHED = "finished"

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    by = models.ForeignKey(User, null=True, on_delete=models.PROTECT)
    seen_at = models.DateTimeField(default=timezone.now)


class Change(models.Model):
    """What a user changed while an intake was open."""

    intake = models.ForeignKey(Intake, on_delete=models.CASCADE, related_name="changes")
    traces = Sealed()
    erased = models.BooleanField()


def hidden_intakes() -> models.QuerySet[Intake]:
    return Intake.objects.filter(state__in=[Intake.State.OPEN, Intake.State.ABANDONED])


class Published(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().exclude(intake__in=hidden_intakes())


class Importable(models.Model):
    """Hidden while its import is unpublished, from all but `_base_manager` and joins that lead to it."""

    intake = models.ForeignKey(Intake, null=True, editable=False, on_delete=models.PROTECT, related_name="+")

    objects: ClassVar[models.Manager[Self]] = Published()

    class Meta:
        abstract = True


def consenting(purpose: str, patient: str) -> Exists:
    """A condition on rows whose patient is at this path."""
    later = Consent.objects.filter(patient=OuterRef("patient"), purpose=purpose, pk__gt=OuterRef("pk"))
    return Exists(Consent.objects.filter(~Exists(later), patient=OuterRef(patient), purpose=purpose, given=True))


class Search(NamedTuple):
    exact: Q
    narrowing: Q  # by an index, where few rows match; where many do, the newest soon fill a page


def by_words(query: str, path: str = "") -> Search:
    """For rows whose patient is at this path."""
    typed = search.words(query)
    readings = {tuple(typed), tuple(dates.as_stored(typed))}  # a record number may look like a date
    exact = reduce(or_, (Q(*((f"{path}search_text__contains", word) for word in words)) for words in readings))
    rarest = list(map(_rarest_terms, readings))
    if not all(rarest):
        return Search(exact, Q())
    return Search(exact, Q(**{f"{path}pk__in": SearchTerm.objects.filter(reduce(or_, rarest)).values("patient")}))


def _rarest_terms(words: Iterable[str]) -> Q:
    rarest, fewest = Q(), COMMON
    for word in words:
        start = word[-search.TERM_LENGTH :]
        terms = Q(term__gte=start, term__lt=start + search.AFTER_EVERY_LETTER)
        if (count := SearchTerm.objects.filter(terms)[:fewest].count()) < fewest:
            rarest, fewest = terms, count
    return rarest


class PatientQuerySet(models.QuerySet["Patient"]):
    def search(self, query: str) -> "PatientQuerySet":
        return self.filter(*by_words(query))


PatientManager = Published.from_queryset(PatientQuerySet)


class Patient(Importable):
    class Sex(models.TextChoices):
        FEMALE = "female", gettext_lazy("Female")
        MALE = "male", gettext_lazy("Male")
        OTHER = "other", gettext_lazy("Other")

    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)  # names the patient in model bundles
    record_number = models.CharField(max_length=100)
    record_key = models.CharField(max_length=255, unique=True, editable=False)
    name = models.CharField(max_length=200)
    birth_date = models.DateField(null=True, blank=True)
    vouched_adult = models.BooleanField(
        gettext_lazy("The birth date is unknown, and the patient is an adult in every photo"), default=False
    )
    sex = models.CharField(max_length=10, choices=Sex, blank=True)
    group = models.CharField(
        gettext_lazy("self-reported group"),
        max_length=100,
        blank=True,
        help_text=gettext_lazy("Optional, in the patient's words. Used only to check the model for bias."),
    )
    notes = models.TextField(blank=True, max_length=20_000)
    search_text = models.TextField(editable=False)
    adult_from = models.DateField(null=True, editable=False)
    operated_on = models.DateField(null=True, editable=False)  # the first operation's day

    objects: ClassVar[PatientManager] = PatientManager()

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        self.derive()
        super().save(*args, **kwargs)
        self.search_terms.all().delete()
        SearchTerm.objects.bulk_create(SearchTerm(patient=self, term=term) for term in search.terms(self.search_text))

    def derive(self) -> None:
        """Sets the columns that follow from the others."""
        self.record_key = search.record_key(self.record_number)
        self.search_text = plain(f"{self.record_number} {self.name} {self.birth_date or ''}")
        self.adult_from = self._coming_of_age()

    def _coming_of_age(self) -> date | None:
        if born := self.birth_date:  # counted from the first of the month, so 29 February becomes 1 March
            return date(born.year + ADULT_AGE, born.month, 1) + timedelta(days=born.day - 1)
        return date(1000, 1, 1) if self.vouched_adult else None

    def age_on(self, day: date) -> int | None:
        born = self.birth_date
        return None if born is None else day.year - born.year - ((day.month, day.day) < (born.month, born.day))

    def consents(self) -> set[str]:
        newest = dict(self.consent_events.order_by("pk").values_list("purpose", "given"))
        return {purpose for purpose, given in newest.items() if given}


class SearchTerm(models.Model):
    patient = models.ForeignKey(Patient, on_delete=models.CASCADE, related_name="search_terms")
    term = models.CharField(max_length=search.TERM_LENGTH)

    class Meta:
        indexes = [models.Index(fields=["term", "patient"], name="search_by_term")]


class Consent(Importable):
    """A dated event. The newest for a purpose counts."""

    patient = models.ForeignKey(Patient, on_delete=models.CASCADE, related_name="consent_events")
    purpose = models.CharField(max_length=20, choices=Purpose)
    given = models.BooleanField()
    at = models.DateTimeField(auto_now_add=True)
    recorded_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT)


class Visit(Importable):
    class Stage(models.TextChoices):
        BEFORE = "before", gettext_lazy("Before treatment")
        AFTER = "after", gettext_lazy("After treatment")

    patient = models.ForeignKey(Patient, on_delete=models.CASCADE, related_name="visits")
    date = models.DateField(db_index=True, help_text=gettext_lazy("The day on which the photos were taken."))
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.BEFORE)
    # What was stated, where an operation's date has overruled it. It counts again if the operation is deleted.
    overruled_stage = models.CharField(max_length=10, blank=True, editable=False)
    procedure = models.CharField(max_length=200, blank=True, db_index=True)

    def __str__(self) -> str:
        return str(self.described(date_format(self.date)))

    def described(self, day: Text) -> Message:
        return Says.VISIT_BEFORE(date=day) if self.stage == self.Stage.BEFORE else Says.VISIT_AFTER(date=day)

    @property
    def stated_stage(self) -> str:
        return self.overruled_stage or self.stage

    def settle_stage(self, stated: str) -> None:
        """It follows from the first operation's date, where there is one and it is another day."""
        operated = self.patient.operated_on
        follows = self.Stage.AFTER if operated and self.date > operated else self.Stage.BEFORE
        self.stage = stated if operated in (None, self.date) else follows.value
        self.overruled_stage = "" if self.stage == stated else stated

    @property
    def age(self) -> int | None:
        return self.patient.age_on(self.date)

    @property
    def of_adult(self) -> bool:
        return self.patient.adult_from is not None and self.date >= self.patient.adult_from


class PhotoQuerySet(models.QuerySet["Photo"]):
    def of_adults(self) -> "PhotoQuerySet":
        return self.filter(visit__date__gte=F("visit__patient__adult_from"))

    def frontal(self) -> "PhotoQuerySet":
        """Filed as frontal, and not seen to be turned or covered."""
        return self.filter(view=View.FRONTAL).exclude(inspection__ruled_out=True)

    def including(self, path: str, own_path: str = "pk") -> IsNull:
        """A condition on rows whose photo is at this path. Given a join or EXISTS, a database may list every photo."""
        return IsNull(Subquery(self.filter(**{own_path: OuterRef(path)}).values("pk")), False)

    def usable_for(self, purpose: str) -> "PhotoQuerySet":
        """Taken of an adult, who consents to this today."""
        return self.of_adults().filter(consenting(purpose, "visit__patient"))


PhotoManager = Published.from_queryset(PhotoQuerySet)


class Photo(Importable):
    visit = models.ForeignKey(Visit, on_delete=models.CASCADE, related_name="photos")
    view = models.CharField(max_length=20, choices=VIEW_CHOICES, default=View.FRONTAL.value)
    view_stated = models.BooleanField(default=False)  # otherwise the worker sets the view that it recognises
    smiling = models.BooleanField(null=True)  # as stated
    chosen_at = models.DateTimeField(null=True)  # when a doctor put it first in its slot
    original = StoredFile(max_length=100)
    file_name = models.CharField(max_length=255)
    format = models.CharField(max_length=10)
    sha256 = models.CharField(max_length=64, unique=True)
    uploaded_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[PhotoManager] = PhotoManager()

    restored = False  # set on the photo that `add_photo` returns, if the upload replaced a lost original

    @property
    def unscored_because(self) -> str:
        """What in the record rules out a score. Worked out afresh, so that a correction counts at once."""
        if self.view != View.FRONTAL:
            return gettext("Only frontal photos are scored.")
        if self.visit.of_adult:
            return ""
        if self.visit.age is None:
            return gettext("The patient's age is unknown. Add a birth date to have it scored.")
        return gettext("Photos taken before the patient was {age} are not scored.").format(age=ADULT_AGE)
