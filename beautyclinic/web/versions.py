"""The registry of scoring models and keypoint networks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from beautyclinic.accounts import audit
from beautyclinic.assessments import following, registry
from beautyclinic.assessments.messages import Did
from beautyclinic.assessments.models import ModelVersion, Version
from beautyclinic.errors import Refused
from beautyclinic.jobs import services as jobs
from beautyclinic.measuring import networks
from beautyclinic.measuring.models import NetworkActivation
from beautyclinic.retraining import labels, services, steadying
from beautyclinic.retraining.aftermath import aftermath_of, displaced, lapsed_beside
from beautyclinic.retraining.models import Run
from beautyclinic.web.access import Request
from beautyclinic.web.pages import page_of
from beautyclinic.web.training import RetrainForm
from scoring.errors import BundleError, UserError
from scoring.landmarks.locator import named_folder
from scoring.models.targets import MAIN
from training.heads.transfer import FEWEST_PATIENTS


def index(request: Request) -> HttpResponse:
    context = {
        "displaced": displaced(),
        "unscored": following.backlog("rescore", "photo"),
        "active": (active := registry.active()),
        "beside": registry.active_beside(),
        "lapsed": lapsed_beside(),
        "switch": registry.switches(MAIN).first(),
        "successor": registry.current_form(active),
        "refittable": steadying.can_be_refitted(active),
        "refit": steadying.latest_refit(active),
        "previous": registry.previous(),
        "page": page_of(request, ModelVersion.objects.order_by("-pk")),
        "runs": services.with_jobs(Run.objects.defer("report", "curves").order_by("-pk")[:10]),
        "patients": labels.people_for(MAIN),
        "fewest": FEWEST_PATIENTS,
        "form": RetrainForm(label_suffix=""),
    }
    return render(request, "models/index.html", context | _network_news())


def _network_news() -> dict[str, object]:
    trouble = ""
    try:
        if folder := named_folder():
            networks.in_folder(folder)
            networks.follow_setting()
    except UserError as error:
        trouble = str(error)
    switch = NetworkActivation.objects.order_by("pk").last()
    return {"setting_trouble": trouble, "active_network": networks.active(), "network_switch": switch}


def advanced(request: Request) -> HttpResponse:
    context = _network_news() | {
        "unmeasured": following.backlog("remeasure", "landmarks"),
        "previous_network": networks.previous(),
        "networks": networks.every().annotate(run=Max("runs")).order_by("-pk"),
    }
    return render(request, "models/advanced.html", context)


def card(request: Request, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    context = {
        "version": version,
        "card": version.card,
        "active": registry.active_for(version.target),
        "run": version.runs.order_by("pk").last(),
        "aftermath": aftermath_of(version) if version.withdrawn else None,
    }
    return render(request, "models/card.html", context)


@require_POST
def activate(request: Request, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    with _unless_damaged(registry.active):
        registry.activate(actor=request.user, version=version)
    messages.success(request, gettext("{model} is active.").format(model=version.plain_name))
    return redirect("models")


@require_POST
def switch_off(request: Request, pk: int) -> HttpResponse:
    registry.switch_off(actor=request.user, version=get_object_or_404(ModelVersion, pk=pk))
    return redirect("models")


@require_POST
def steady(request: Request, pk: int) -> HttpResponse:
    return redirect("run", steadying.start(actor=request.user, version=get_object_or_404(ModelVersion, pk=pk)).pk)


@require_POST
def activate_network(request: Request, pk: int) -> HttpResponse:
    network = get_object_or_404(networks.every(), pk=pk)
    with _unless_damaged(networks.active):
        networks.activate(actor=request.user, network=network)
    messages.success(request, gettext("{model} is active.").format(model=network.plain_name))
    return redirect("advanced")


@contextmanager
def _unless_damaged(active: Callable[[], Version]) -> Iterator[None]:
    try:
        yield
    except BundleError as error:
        raise Refused(gettext("{cause} {model} stays active.").format(cause=error.message, model=active())) from error


@require_POST
def rescore(request: Request) -> HttpResponse:
    jobs.enqueue("rescore", 0, jobs.LATER)
    audit.record(request.user, Did.RESCORED_ALL(model=registry.active()))
    messages.success(request, gettext("All photos are being scored with the active model. New uploads go first."))
    return redirect("models")
