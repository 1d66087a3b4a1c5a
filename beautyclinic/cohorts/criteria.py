"""Who is wanted in a cohort."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from beautyclinic.cases import terms
from beautyclinic.cases.models import Operation, Term
from beautyclinic.cases.procedures import Procedure, Procedures
from beautyclinic.panel.models import Study
from beautyclinic.patients.models import Patient, Visit


@dataclass(frozen=True, kw_only=True)
class Criteria:
    diagnoses: Collection[int] = ()  # any of them
    procedures: Collection[str] = ()  # all of them, by their keys
    only: bool = False  # and no other procedure
    operated_from: date | None = None
    operated_to: date | None = None
    age_from: int | None = None
    age_to: int | None = None
    sex: str = ""
    months_from: float | None = None
    months_to: float | None = None
    study: Study | None = None  # else each is reported apart

    @property
    def narrows(self) -> bool:
        """Otherwise every patient is wanted, even one who was never operated on."""
        ends = (self.operated_from, self.operated_to, self.age_from, self.age_to, self.months_from, self.months_to)
        return bool(self.diagnoses or self.procedures or self.sex) or any(end is not None for end in ends)


def within(value: Any, low: Any, high: Any) -> bool:
    return (low is None or value >= low) and (high is None or value <= high)


def texts_in_use() -> Iterable[str]:
    return Visit.objects.order_by("procedure").values_list("procedure", flat=True).distinct()


def procedures_in_use() -> list[Procedure]:
    procedures = Procedures()
    used = Operation.procedures.through.objects.values_list("term", flat=True).distinct()
    found = {procedures.listed[pk] for pk in used}.union(*map(procedures.in_text, texts_in_use()))
    return sorted(found, key=lambda one: (not one.key.isdecimal(), one.name.casefold()))


def _day(label: Any) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


class CriteriaForm(forms.Form):
    """The page and the command check alike."""

    diagnoses = forms.TypedMultipleChoiceField(
        label=gettext_lazy("Any of these diagnoses"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    procedures = forms.MultipleChoiceField(
        label=gettext_lazy("All of these procedures"), required=False, widget=forms.CheckboxSelectMultiple
    )
    only = forms.BooleanField(label=gettext_lazy("And no other procedure"), required=False)
    operated_from, operated_to = _day(gettext_lazy("Operated from")), _day(gettext_lazy("Operated until"))
    age_from = forms.IntegerField(label=gettext_lazy("Youngest age"), required=False, min_value=0, max_value=120)
    age_to = forms.IntegerField(label=gettext_lazy("Oldest age"), required=False, min_value=0, max_value=120)
    months_from = forms.FloatField(
        label=gettext_lazy("Follow-up from, months"), required=False, min_value=0, max_value=1200
    )
    months_to = forms.FloatField(
        label=gettext_lazy("Follow-up until, months"), required=False, min_value=0, max_value=1200
    )
    sex = forms.ChoiceField(
        label=gettext_lazy("Sex"), choices=[("", gettext_lazy("Any")), *Patient.Sex.choices], required=False
    )
    study = forms.ModelChoiceField(
        Study.objects.filter(simulated=False).order_by("-pk"),
        label=gettext_lazy("Study"),
        required=False,
        empty_label=gettext_lazy("Each by itself"),
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        choices = {
            "diagnoses": [(term.pk, str(term)) for term in terms.listed(Term.Kind.DIAGNOSIS)],
            "procedures": procedures_in_use(),
        }
        for name, own in choices.items():
            self.fields[name].choices = own  # type: ignore[attr-defined]

    def clean(self) -> Any:
        for name in ("operated", "age", "months"):
            low, high = (self.cleaned_data.get(f"{name}_{end}") for end in ("from", "to"))
            if low is not None and high is not None and low > high:
                self.add_error(f"{name}_to", gettext("This is less than where the range starts."))
        return self.cleaned_data

    @property
    def criteria(self) -> Criteria:
        return Criteria(**self.cleaned_data)
