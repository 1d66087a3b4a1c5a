from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Activation, ModelVersion
from beautyclinic.errors import Refused
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.retraining.labels import still_allowed
from beautyclinic.retraining.models import Label, Run
from training.keypoints.runs import DEFAULT_STEPS, MOST_STEPS


def bases() -> QuerySet[ModelVersion]:
    """A clinic's model is never a base: a withdrawal would then reach through a whole line of them."""
    return ModelVersion.objects.filter(card__clinic_panel=False).order_by("-pk")


def default_base() -> ModelVersion:
    active = registry.active()
    return active.parent or bases().filter(pk=active.pk).first() or bases().earliest("pk")


def unfinished() -> QuerySet[Run]:
    return Run.objects.filter(pk__in=Job.objects.filter(kind="training", status__in=Job.PENDING).values("key"))


@transaction.atomic
def start(
    *,
    actor: User | None,
    kind: str,
    recipe: str,
    base: ModelVersion | None = None,
    options: dict[str, Any] | None = None,
) -> Run:
    """Asking again for what is already under way returns that run."""
    ModelVersion.objects.select_for_update().get(pk=registry.active().pk)  # so that two clicks take turns
    if base and base.card["clinic_panel"]:
        raise Refused(f"{base} was trained on this clinic's ratings, and cannot be a base. Choose a pre-trained model.")
    wanted = Run(kind=kind, recipe=recipe, base=base, options=options or {}, by=actor)
    if current := unfinished().filter(kind=kind).first():
        if (current.recipe, current.base, current.options) != (wanted.recipe, wanted.base, wanted.options):
            raise Refused("A run with other settings is under way. Wait for it, or cancel it.")
        return current
    return _queued(wanted)


def start_keypoints(*, actor: User | None, network: str, folder: str, steps: int | None) -> Run:
    """Without a folder, on the clinic's corrected points."""
    steps = DEFAULT_STEPS[network] if steps is None else steps
    if not 1 <= steps <= MOST_STEPS:
        raise Refused(f"A run takes from 1 to {MOST_STEPS:,} steps.")
    return start(actor=actor, kind=Run.Kind.KEYPOINTS, recipe=network, options={"folder": folder, "steps": steps})


def cancel(*, actor: User | None, run: Run) -> None:
    if run.kind == Run.Kind.REFIT:
        raise Refused("A refit honours a patient's withdrawal, and cannot be cancelled.")
    jobs.cancel("training", run.pk)
    audit.record(actor, f"cancelled training run {run.pk}")


@transaction.atomic
def review_versions(patient_ids: list[int] | None = None, **_: Any) -> None:
    """Marks the versions that hold somebody who may no longer be used, and has them refitted."""
    labels = Label.objects.filter(run__version__withdrawn=False)
    if patient_ids is not None:
        labels = labels.filter(patient__in=patient_ids)
    lapsed = labels.exclude(pk__in=still_allowed(labels)).values("run__version")
    for version in ModelVersion.objects.filter(pk__in=lapsed):
        ModelVersion.objects.filter(pk=version.pk).update(withdrawn=True)
        audit.record(None, f"withdrew model {version}")
        in_use = registry.active() == version
        if in_use:  # not checked first: nothing may stand in the way of a withdrawal
            Activation.objects.create(version=stand_in(version))
        # A refit that was about to take over hands that on to its own refit.
        due = version.runs.filter(options__take_over=True).exists() and not version.activations.exists()
        options = {"take_over": in_use or due}
        _queued(
            Run(
                kind=Run.Kind.REFIT,
                recipe=version.card["recipe"],
                base=version.parent,
                replaces=version,
                options=options,
            )
        )


def stand_in(withdrawn: ModelVersion) -> ModelVersion:
    return withdrawn.parent or bases().earliest("pk")


def _queued(run: Run) -> Run:
    run.save()
    audit.record(run.by, f"started training run {run.pk}")
    jobs.enqueue("training", run.pk, jobs.NOW if run.replaces else jobs.SOON)
    return run
