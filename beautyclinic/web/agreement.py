"""A study's results: agreement, screening and export."""

from typing import Any

from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from beautyclinic.accounts import audit
from beautyclinic.cohorts.values import rated_changes
from beautyclinic.downloads import table_download
from beautyclinic.errors import Refused
from beautyclinic.jobs import services as jobs
from beautyclinic.panel import export, results, studies
from beautyclinic.panel.blinding import require_results_open
from beautyclinic.panel.messages import Did
from beautyclinic.panel.models import Overrule, Question, Rating, Screening, Study
from beautyclinic.patients.models import Photo, Purpose
from beautyclinic.web.access import Request
from beautyclinic.web.pages import page_of
from training import estimates
from training.ratings.agreement import FORMS
from training.ratings.raters import REASONS

PAGE_SIZE = 50


class OverruleForm(forms.Form):
    subject = forms.ChoiceField(choices=Overrule.Subject)
    subject_id = forms.IntegerField()
    keep = forms.NullBooleanField()


def agreement(request: Request, pk: int) -> HttpResponse:
    question, context = _screened(request, pk)
    study, summary = question.study, context["summary"]
    if summary:
        page = page_of(request, study.raters.order_by("number"), PAGE_SIZE)
        model = results.model_as_rater(question)
        changes = rated_changes(question)
        context |= {
            "iccs": [
                (name, *((summary[key] or {}).get(form) for key in ("icc", "icc_screened")))
                for form, name in FORMS.items()
            ],
            "page": page,
            "raters": [(rater, summary["raters"].get(str(rater.pk))) for rater in page.rows],
            "model": model,
            "picture": _picture(study, summary["picture"], model),
            "curve": results.curve_of(question) if study.simulated else None,
            "pairs": len(changes),
            "change": estimates.mean(changes),
        }
    return render(request, "studies/agreement.html", context)


def screening(request: Request, pk: int) -> HttpResponse:
    question, context = _screened(request, pk)
    study = question.study
    checks, outliers = (context["summary"].get(key, empty) for key, empty in (("raters", {}), ("outliers", [])))
    decided: dict[str, dict[int, bool]] = {subject: {} for subject in Overrule.Subject.values}
    for one in question.overrules.all():
        decided[one.subject][one.subject_id] = one.keep
    raters = [
        (rater, gettext(", ").join(str(REASONS[flag]) for flag in check["flags"]), decided["rater"].get(rater.pk))
        for rater in study.raters.order_by("number")
        if (check := checks.get(str(rater.pk)))
    ]
    raters.sort(key=lambda row: not row[1])
    usable = Photo.objects.usable_for(Purpose.RATING).including("pk")
    scores = page_of(request, question.scores.order_by("-flag", "kept", study.subject), PAGE_SIZE)
    shown = slice((scores.number - 1) * PAGE_SIZE, scores.number * PAGE_SIZE)
    scores.has_next |= max(len(raters), len(outliers)) > shown.stop
    context |= {
        "page": scores,
        "raters": raters[shown],
        "photos": [(score, decided["photo"].get(score.subject_id)) for score in scores.rows],
        "outliers": [
            (one, decided["rating"].get(one.pk))
            for one in Rating.objects.filter(pk__in=outliers[shown]).select_related("rater")
        ],
        "unrated": study.photos.filter(usable).exclude(panel_scores__question=question).count(),
        "withdrawn": study.photos.filter(~usable).count(),
    }
    return render(request, "studies/screening.html", context)


@require_POST
def overrule(request: Request, pk: int) -> HttpResponse:
    form = OverruleForm(request.POST)
    if not form.is_valid():
        raise Refused(gettext("That is not part of this study."))
    studies.overrule(actor=request.user, question=(question := _unblinded(request, pk)), **form.cleaned_data)
    return redirect(reverse("screening", args=[pk], query={"question": question.pk}))


def download(request: Request, pk: int, kind: str) -> FileResponse:
    question = _unblinded(request, pk)
    audit.record(request.user, Did.EXPORTED_STUDY(study=pk))
    return table_download(export.rows(question), f"study-{pk}-{question.name}-ratings", kind)


def _unblinded(request: Request, pk: int) -> Question:
    """The one that the address names, or else the study's first."""
    require_results_open(request.user, study := get_object_or_404(Study, pk=pk))
    own = study.questions.all()
    return next((one for one in own if str(one.pk) == request.GET.get("question")), own[0])


def _screened(request: Request, pk: int) -> tuple[Question, dict[str, Any]]:
    question, job = _unblinded(request, pk), jobs.find("screening", pk)
    done = Screening.objects.filter(question=question).first()
    summary = done.summary if done and done.summary["ratings"] else {}
    return question, {"study": question.study, "question": question, "job": job, "summary": summary}


def _picture(study: Study, picture: dict[str, Any], model: results.ModelAsRater | None) -> dict[str, Any]:
    names = dict(study.raters.filter(pk__in=list(picture["rows"])).values_list("pk", "name"))
    rows = [(names[int(pk)], levels) for pk, levels in picture["rows"].items() if int(pk) in names]
    if model:
        rows.append(
            (
                gettext("Model"),
                "".join(str(int(model.scores[one] + 0.5)) if one in model.scores else "." for one in picture["photos"]),
            )
        )
    # A path for each level keeps the page small.
    paths = [
        [(level, "".join(f"M{x} 0h1v1h-1z" for x, given in enumerate(levels) if given == level)) for level in "12345"]
        for _, levels in rows
    ]
    return {"width": len(picture["photos"]), "rows": [(name, row) for (name, _), row in zip(rows, paths, strict=True)]}
