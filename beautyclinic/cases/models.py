from django.db import models
from django.utils.translation import gettext, gettext_lazy

from beautyclinic.cases import usual
from beautyclinic.patients.models import Patient, Visit
from beautyclinic.vault.fields import Sealed


class Term(models.Model):
    """An entry in one of the clinic's lists. None is ever deleted, since sealed values name them."""

    class Kind(models.TextChoices):
        PROCEDURE = "procedure", gettext_lazy("Procedures")
        DIAGNOSIS = "diagnosis", gettext_lazy("Diagnoses")
        QUESTIONNAIRE = "questionnaire", gettext_lazy("Questionnaires")

    kind = models.CharField(max_length=15, choices=Kind)
    name = models.CharField(max_length=100)
    first_name = models.CharField(max_length=100)  # free text may still call it so
    retired = models.BooleanField(default=False)  # records keep it, and forms no longer offer it

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return gettext(self.name) if self.name in usual.PROCEDURES or self.name in usual.DIAGNOSES else self.name


class Case(models.Model):
    patient = models.OneToOneField(Patient, primary_key=True, on_delete=models.CASCADE, related_name="case")
    diagnoses = Sealed(default=list)  # terms


class Operation(models.Model):
    patient = models.ForeignKey(Patient, on_delete=models.CASCADE, related_name="operations")
    date = models.DateField(db_index=True)
    procedures = models.ManyToManyField(Term, related_name="operations")

    class Meta:
        ordering = ["date"]
        constraints = [models.UniqueConstraint(fields=["patient", "date"], name="one_operation_a_day")]

    @property
    def procedure_ids(self) -> list[int]:
        return [term.pk for term in self.procedures.all()]

    @property
    def described(self) -> str:
        return " + ".join(map(str, self.procedures.all()))


class Total(models.Model):
    """Of a questionnaire that the patient filled in. Its items are licensed, and are never stored."""

    visit = models.ForeignKey(Visit, on_delete=models.CASCADE, related_name="totals")
    questionnaire = models.ForeignKey(Term, on_delete=models.PROTECT, related_name="+")
    value = Sealed()

    class Meta:
        ordering = ["questionnaire_id"]
        constraints = [models.UniqueConstraint(fields=["visit", "questionnaire"], name="one_total")]
