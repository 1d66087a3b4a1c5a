"""Starting a training run, following it, and reading its verdict."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from beautyclinic.assessments import registry
from beautyclinic.jobs import services as jobs
from beautyclinic.retraining import services
from beautyclinic.retraining.models import Run
from beautyclinic.web.access import Request
from beautyclinic.web.agreement import require_unblinded
from beautyclinic.web.pages import form_page, posted
from beautyclinic.web.studies import SCALES
from training.recipes import RECIPES

_RECIPES = [(recipe.name, f"{recipe.name.capitalize()}: {recipe.description.lower()}") for recipe in RECIPES.values()]
_MODELS = {"candidate": "New model", "active": "Active model", "constant": "Predict the mean"}


class RetrainForm(forms.Form):
    recipe = forms.ChoiceField(choices=_RECIPES)
    base = forms.ModelChoiceField(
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
    if report := found.report:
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
