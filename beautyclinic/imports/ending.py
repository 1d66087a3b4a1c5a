"""Brings intakes to their end: forward once they are published, and back otherwise. Any process may do it."""

from django.apps import apps
from django.conf import settings
from django.db.models import Model
from django.utils import timezone

from beautyclinic import files
from beautyclinic.imports import sequels
from beautyclinic.imports.models import Sequel
from beautyclinic.patients.models import Importable, Intake, Photo, hidden_intakes
from beautyclinic.steps import short_transaction
from beautyclinic.vault.models import LooseFile

State = Intake.State
_DELETED_AT_ONCE = 150  # a patient takes dozens of search terms along


def end_interrupted() -> None:
    """Those whose process has died."""
    silent = Intake.objects.filter(state=State.OPEN, seen_at__lt=timezone.now() - settings.JOB_LOST_AFTER)
    if silent.exists():
        silent.update(state=State.ABANDONED)
    for intake in Intake.objects.filter(state__in=[State.ABANDONED, State.PUBLISHED]).order_by("pk"):
        end(intake)


def end(intake: Intake) -> None:
    row = Intake.objects.filter(pk=intake.pk)
    with short_transaction():  # waits for a commit that its own connection may have given up on
        row.filter(state=State.OPEN).update(state=State.ABANDONED)
        abandoned = row.filter(state=State.ABANDONED).exists()
    if abandoned:
        delete_rows(intake)
    while run_sequel(intake):
        pass
    _delete_unused_files(intake, abandoned)
    with short_transaction():
        intake.changes.all().delete()
        if any(model._base_manager.filter(intake=intake).exists() for model in _importable()):
            row.update(state=State.FINISHED)
        else:
            row.delete()


@short_transaction()
def run_sequel(intake: Intake) -> bool:
    """The next, if there is one."""
    if sequel := intake.sequels.order_by("pk").first():
        sequels.KINDS[sequel.kind][0](intake.by, sequel.items)
        sequel.delete()
    return sequel is not None


def delete_rows(intake: Intake) -> None:
    """Unless it is published."""
    tables: list[type[Model]] = [Sequel, *reversed(_importable())]  # children first
    for model in tables:
        rows = model._base_manager.filter(intake=intake).filter(intake__in=hidden_intakes())
        while ids := list(rows.values_list("pk", flat=True)[:_DELETED_AT_ONCE]):
            with short_transaction():
                rows.filter(pk__in=ids).only("pk").delete()


def _delete_unused_files(intake: Intake, abandoned: bool) -> None:
    named = set(Photo._base_manager.filter(intake=intake).values_list("original", flat=True))
    for delivery in intake.deliveries.all():
        files.delete(set(delivery.names) - named)
        with short_transaction():
            if not abandoned:  # else the marks stay, for a process that was taken for dead and stores on
                LooseFile.objects.filter(name__in=delivery.names).delete()
            delivery.delete()


def _importable() -> list[type[Importable]]:
    return [model for model in apps.get_models() if issubclass(model, Importable)]
