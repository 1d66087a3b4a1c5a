"""Starting a training run, following it, and reading its verdict."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from beautyclinic.accounts import audit
from beautyclinic.assessments import registry
from beautyclinic.downloads import stored_file, table_download
from beautyclinic.errors import Refused
from beautyclinic.jobs import services as jobs
from beautyclinic.measuring import networks
from beautyclinic.panel.blinding import require_unblinded
from beautyclinic.retraining import labels, plots, services
from beautyclinic.retraining.forms import NetworkForm
from beautyclinic.retraining.kinds import Experiment, Pretraining, Refit, Retraining, worst_photos
from beautyclinic.retraining.messages import Did
from beautyclinic.retraining.models import Run
from beautyclinic.web.access import Request
from beautyclinic.web.pages import form_page, posted
from beautyclinic.web.study_forms import SCALES
from scoring.model_files import MANIFEST, WEIGHTS
from scoring.models.targets import MAIN, Target
from training.keypoints.runs import DEFAULT_STEPS
from training.papers.experiments.plans import EXPERIMENTS
from training.papers.experiments.table import as_sheet
from training.recipes import RECIPES

_RECIPES = [(recipe.name, format_lazy("{}: {}", recipe.name, recipe.description)) for recipe in RECIPES.values()]
_MODELS = {"candidate": _("New model"), "active": _("Active model"), "constant": _("Predict the mean")}


def _bases() -> list[tuple[str, object]]:
    marked = _("{model} (research only)")
    named = [
        (one.name, marked.format(model=one.plain_name) if one.card["research_only"] else one.plain_name)
        for one in services.bases()
    ]
    return [("", _("The usual one for the recipe")), *named, (services.NO_BASE, _("None: this clinic's ratings alone"))]


def _targets() -> list[tuple[str, str]]:
    counted = _("{target} ({count})")
    return [
        (f"{one.view} {one.question}", counted.format(target=one, count=labels.people_for(one)))
        for one in labels.targets()
    ]


class RetrainForm(forms.Form):
    target = forms.ChoiceField(label=_("Question and view"), required=False)
    recipe = forms.ChoiceField(label=_("Recipe"), choices=_RECIPES)
    base = forms.ChoiceField(label=_("Base"), choices=_bases, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["target"].choices = _targets()  # type: ignore[attr-defined]

    def clean_target(self) -> Target:
        view, _space, question = self.cleaned_data["target"].partition(" ")
        return Target(question, view) if question else MAIN


class ExperimentForm(forms.Form):
    name = forms.ChoiceField(label=_("Experiment"), choices=[(name, name) for name in EXPERIMENTS])
    folder = forms.CharField(
        label=_("Folder on the server"),
        max_length=1000,
        help_text=_("It holds SCUT-FBP5500, with London in it or beside it."),
    )
    budget = forms.ChoiceField(
        label=_("Budget"),
        choices=[
            ("reduced", _("Reduced: under an hour on two cores")),
            ("paper", _("The papers' protocol, for a GPU")),
        ],
        help_text=_("Each field below replaces one of its values."),
    )
    photos = forms.IntegerField(label=_("Photos of SCUT-FBP5500"), required=False)
    size = forms.IntegerField(label=_("Size, in pixels"), required=False)
    epochs = forms.IntegerField(label=_("Epochs"), required=False)
    folds = forms.IntegerField(label=_("Folds"), required=False)
    transfer_epochs = forms.IntegerField(label=_("Epochs on London"), required=False)
    transfer_folds = forms.IntegerField(label=_("Folds on London"), required=False)
    repeats = forms.IntegerField(label=_("Repeats"), required=False)


class PretrainForm(forms.Form):
    dataset = forms.ChoiceField(
        label=_("Data set"),
        choices=[
            ("london", _("London Set")),
            ("scut-fbp5500", _("SCUT-FBP5500 (research only)")),
            ("folder", _("A folder with a score sheet")),
        ],
    )
    folder = forms.CharField(label=_("Its folder on the server"), max_length=1000)
    recipe = forms.ChoiceField(label=_("Recipe"), choices=_RECIPES)
    scale = forms.ChoiceField(label=_("Scale of a folder's score sheet"), choices=SCALES)
    research_only = forms.BooleanField(label=_("A folder's data is for research only"), required=False)


class KeypointsForm(forms.Form):
    folder = forms.CharField(
        label=_("Folder on the server"),
        required=False,
        max_length=1000,
        help_text=_("Photos with .tem, .pts, .asf, .txt or XML points. Empty: the points that doctors corrected."),
    )
    network = forms.ChoiceField(label=_("Network"), choices=[(name, name) for name in DEFAULT_STEPS])
    steps = forms.IntegerField(
        label=_("Steps"),
        required=False,
        help_text=_("Batches of 32 crops. Leave it empty for the network's usual budget."),
    )


def keypoints(request: Request) -> HttpResponse:
    def save(form: KeypointsForm) -> HttpResponse:
        return redirect("run", services.start_keypoints(actor=request.user, **form.cleaned_data).pk)

    return form_page(
        request,
        KeypointsForm(*posted(request)),
        save,
        title=_("Train a keypoint network"),
        submit=_("Start"),
        back=reverse("models"),
    )


def keypoint_file(request: Request, pk: int, name: str) -> FileResponse:
    found = get_object_or_404(Run, pk=pk)
    audit.record(request.user, Did.OPENED_RUN_FILE(file=name, run=pk))
    if (network := found.keypoint_network) and (download := {"manifest": MANIFEST, "weights": WEIGHTS}.get(name)):
        return stored_file(getattr(network, f"{name}_file"), "application/octet-stream", download)
    return stored_file(found.files.get(name, ""), "image/png")


def retrain(request: Request) -> HttpResponse:
    def start(chosen: dict[str, Any], options: dict[str, Any]) -> Run:
        return services.start_retraining(actor=request.user, **chosen, options=options)

    return _start_page(request, RetrainForm(*posted(request)), start, title=_("Retrain"), submit=_("Retrain"))


def pretrain(request: Request) -> HttpResponse:
    def start(chosen: dict[str, Any], options: dict[str, Any]) -> Run:
        recipe = chosen.pop("recipe")
        kind = Pretraining(**chosen, network=services.network_options(recipe, options))
        return services.start(actor=request.user, kind=kind, recipe=recipe)

    return _start_page(
        request, PretrainForm(*posted(request)), start, title=_("Pre-train a base model"), submit=_("Start")
    )


def _start_page(
    request: Request, form: forms.Form, start: Callable[[dict[str, Any], dict[str, Any]], Run], **context: object
) -> HttpResponse:
    network = NetworkForm(*posted(request), label_suffix="")

    def save(form: forms.Form) -> HttpResponse:
        if not network.is_valid():
            raise Refused(gettext("One of the network's options is not valid."))
        return redirect("run", start(form.cleaned_data, network.cleaned_data).pk)

    return form_page(request, form, save, "models/start.html", network=network, back=reverse("models"), **context)


def experiment(request: Request) -> HttpResponse:
    def save(form: ExperimentForm) -> HttpResponse:
        name = form.cleaned_data.pop("name")
        started = services.start_experiment(actor=request.user, name=name, experiment=Experiment(**form.cleaned_data))
        return redirect("run", started.pk)

    form = ExperimentForm(*posted(request))
    return form_page(request, form, save, title=_("Run an experiment"), submit=_("Start"), back=reverse("models"))


def experiment_table(request: Request, pk: int, kind: str) -> FileResponse:
    found = get_object_or_404(Run, pk=pk, kind=Experiment.code)
    if (report := Experiment.report_of(found)) is None:
        raise Http404
    return table_download(as_sheet(report), f"{found.recipe}-{pk}", kind)


def run(request: Request, pk: int) -> HttpResponse:
    job = jobs.find("training", pk)  # before the run is read, so that a finished job always has its result
    found = get_object_or_404(Run, pk=pk)
    context: dict[str, Any] = {"run": found, "job": job, "active": registry.active()}
    if found.kind in (Retraining.code, Refit.code):
        context |= {"target": (target := Retraining.of(found).target), "active": registry.active_for(target)}
    if found.version and (report := Retraining.report_of(found)):
        require_unblinded(request.user, worst_photos(found))
        figures = report.compared.figures
        context |= {
            "report": report,
            "worst": labels.still_shown(report.worst),
            "rows": [(label, figures[name]) for name, label in _MODELS.items() if name in figures],
        }
    if found.keypoint_network:
        context["active_network"] = networks.active()
    if found.kind == Experiment.code and (table := Experiment.report_of(found)):
        context["plot"] = plots.svg(table)
    return render(request, "models/run.html", context)


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    services.cancel(actor=request.user, run=get_object_or_404(Run, pk=pk))
    return redirect("run", pk)
