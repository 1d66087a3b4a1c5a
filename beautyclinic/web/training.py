"""Starting a training run, following it, and reading its verdict."""

from typing import Any

from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from beautyclinic.accounts import audit
from beautyclinic.assessments import registry
from beautyclinic.jobs import services as jobs
from beautyclinic.retraining import services
from beautyclinic.retraining.models import Run
from beautyclinic.web.access import Request
from beautyclinic.web.agreement import require_unblinded
from beautyclinic.web.pages import form_page, posted, stored_file
from beautyclinic.web.studies import SCALES
from scoring.bundle import MANIFEST, WEIGHTS
from training.keypoints.runs import DEFAULT_STEPS
from training.recipes import RECIPES

_RECIPES = [(recipe.name, f"{recipe.name.capitalize()}: {recipe.description.lower()}") for recipe in RECIPES.values()]
_MODELS = {"candidate": "New model", "active": "Active model", "constant": "Predict the mean"}


class RetrainForm(forms.Form):
    recipe = forms.ChoiceField(choices=_RECIPES)
    base: Any = forms.ModelChoiceField(
        None, required=False, empty_label="None: this clinic's ratings alone", initial=services.default_base
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        base: Any = self.fields["base"]
        base.queryset = services.bases()
        base.label_from_instance = lambda version: (
            f"{version}{' (research only)' if version.card['research_only'] else ''}"
        )


class PretrainForm(forms.Form):
    dataset = forms.ChoiceField(
        label="Data set",
        choices=[
            ("london", "London Set"),
            ("scut-fbp5500", "SCUT-FBP5500 (research only)"),
            ("folder", "A folder with a score sheet"),
        ],
    )
    folder = forms.CharField(label="Its folder on the server", max_length=1000)
    recipe = forms.ChoiceField(choices=_RECIPES)
    scale = forms.ChoiceField(label="Scale of a folder's score sheet", choices=SCALES)
    research_only = forms.BooleanField(label="A folder's data is for research only", required=False)


class KeypointsForm(forms.Form):
    folder = forms.CharField(
        label="Folder on the server",
        required=False,
        max_length=1000,
        help_text="Photos with .tem, .pts, .asf, .txt or XML points. Empty: the points that doctors corrected.",
    )
    network = forms.ChoiceField(choices=[(name, name) for name in DEFAULT_STEPS])
    steps = forms.IntegerField(
        required=False, help_text="Batches of 32 crops. Leave it empty for the network's usual budget."
    )


def keypoints(request: Request) -> HttpResponse:
    def save(form: KeypointsForm) -> HttpResponse:
        return redirect("run", services.start_keypoints(actor=request.user, **form.cleaned_data).pk)

    return form_page(
        request,
        KeypointsForm(*posted(request)),
        save,
        title="Train a keypoint network",
        submit="Start",
        back=reverse("models"),
    )


def keypoint_file(request: Request, pk: int, name: str) -> FileResponse:
    stored = get_object_or_404(Run, pk=pk).files.get(name, "")
    audit.record(request.user, f"opened the {name} file of run {pk}")
    if download := {"manifest": MANIFEST, "weights": WEIGHTS}.get(name):
        return stored_file(stored, "application/octet-stream", download)
    return stored_file(stored, "image/png")


def retrain(request: Request) -> HttpResponse:
    def save(form: RetrainForm) -> HttpResponse:
        return redirect("run", services.start(actor=request.user, kind=Run.Kind.RETRAIN, **form.cleaned_data).pk)

    return form_page(
        request, RetrainForm(*posted(request)), save, title="Retrain", submit="Retrain", back=reverse("models")
    )


def pretrain(request: Request) -> HttpResponse:
    def save(form: PretrainForm) -> HttpResponse:
        recipe = form.cleaned_data.pop("recipe")
        return redirect(
            "run",
            services.start(actor=request.user, kind=Run.Kind.PRETRAIN, recipe=recipe, options=form.cleaned_data).pk,
        )

    return form_page(
        request,
        PretrainForm(*posted(request)),
        save,
        title="Pre-train a base model",
        submit="Start",
        back=reverse("models"),
    )


def run(request: Request, pk: int) -> HttpResponse:
    job = jobs.find("training", pk)  # before the run is read, so that a finished job always has its result
    found = get_object_or_404(Run, pk=pk)
    context: dict[str, Any] = {"run": found, "job": job, "active": registry.active()}
    if found.version and (report := found.report):
        require_unblinded(request, [case["photo"] for case in report["worst"]])
        figures = report["compared"]["figures"]
        context |= {
            "report": report,
            "rows": [(label, figures[name]) for name, label in _MODELS.items() if name in figures],
        }
    return render(request, "models/run.html", context)


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    services.cancel(actor=request.user, run=get_object_or_404(Run, pk=pk))
    return redirect("run", pk)
