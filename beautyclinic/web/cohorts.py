"""A filtered cohort, its results and its downloads."""

import base64
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import IO

from csp.decorators import csp_update
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from beautyclinic.cohorts import figures
from beautyclinic.cohorts.criteria import Criteria, CriteriaForm
from beautyclinic.cohorts.export import Export, record_export
from beautyclinic.cohorts.paper import MOST_PATIENTS, Paper, is_blind, require_few_enough
from beautyclinic.cohorts.selection import Cohort, Member, select
from beautyclinic.cohorts.shortlist import may_fit
from beautyclinic.downloads import written
from beautyclinic.errors import Refused
from beautyclinic.panel.blinding import still_rating
from beautyclinic.patients.models import Patient, Visit
from beautyclinic.tables import write_csv, write_xlsx
from beautyclinic.web.access import Request
from scoring.images.decode import encode

NAMED = 100  # of those left out for one reason
_AVERAGE_SIZE = 448


@csp_update({"img-src": ["data:"]})  # type: ignore[arg-type]  # for the plots
def index(request: Request) -> HttpResponse:
    form = CriteriaForm(request.GET)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        context |= _found(form.criteria, will_wait="all" in request.GET)
    return render(request, "cohorts/index.html", context)


def _found(criteria: Criteria, will_wait: bool) -> dict[str, object]:
    """It reads no more patients than a page takes, unless the doctor is ready to wait."""
    total = Patient.objects.count()
    if large := total > MOST_PATIENTS:
        among = list(islice(may_fit(criteria), None if will_wait else MOST_PATIENTS + 1))
    else:
        among = list(Patient.objects.order_by("pk").values_list("pk", flat=True))
    if len(among) > MOST_PATIENTS and not will_wait:
        return {"too_many": MOST_PATIENTS, "narrowed": criteria.narrows}
    cohort = select(criteria, among)
    named = {
        reason: own for reason, own in cohort.left_out.items() if reason.wanted or not (large and criteria.narrows)
    }
    left_out: list[tuple[object, int, list[Member]]] = [
        (reason, len(own), own[:NAMED]) for reason, own in named.items()
    ]
    if lacking := cohort.without_frontals:
        left_out.append((gettext("Compared, but lacking a frontal photo at rest"), len(lacking), lacking[:NAMED]))
    outside = total - len(cohort.wanted) if large else 0
    return {"count": len(cohort.paired), "everybody": total, "outside": outside, "left_out": left_out}


def results(request: Request) -> HttpResponse:
    cohort = _cohort(request)
    blind = is_blind(request.user, cohort)
    try:
        paper = Paper(cohort, not blind, request.GET.getlist("plot"))
    except Refused as refusal:
        return render(request, "cohorts/results.html", {"refusal": refusal})
    context = {
        "paper": paper,
        "blind": blind,
        "plots": [(one.title, base64.b64encode(figures.paired_plot(one, "svg")).decode()) for one in paper.plotted],
        "averaged": len(figures.faces_to_average(cohort, paper.members)),
        "fewest": figures.AVERAGED.start,
    }
    return render(request, "cohorts/results.html", context)


def average_face(request: Request, stage: str) -> HttpResponse:
    cohort = _cohort(request)
    if stage not in Visit.Stage.values or not (pairs := figures.faces_to_average(cohort, cohort.paired)):
        raise Http404
    faces = [pair[stage == Visit.Stage.AFTER] for pair in pairs]
    return HttpResponse(encode(figures.average_face(faces, _AVERAGE_SIZE)), "image/jpeg")


def download(request: Request, kind: str) -> FileResponse:
    if kind not in ("docx", "figures", "xlsx", "csv", "codebook"):
        raise Http404
    cohort = _cohort(request)
    if is_blind(request.user, cohort):
        raise still_rating()
    write, name = (_paper if kind in ("docx", "figures") else _data)(request, cohort, kind)
    return written(write, name)


def _paper(request: Request, cohort: Cohort, kind: str) -> tuple[Callable[[IO[bytes]], None], str]:
    from beautyclinic.cohorts.word import write_docx  # few requests need its library

    if not cohort.paired:
        raise Refused(gettext("No patient is in this cohort."))
    paper = Paper(cohort, True, request.GET.getlist("plot"))
    record_export(request.user, paper.members)
    return (
        (partial(write_docx, paper), "cohort.docx") if kind == "docx" else (paper.write_figures, "cohort-figures.zip")
    )


def _data(request: Request, cohort: Cohort, kind: str) -> tuple[Callable[[IO[bytes]], None], str]:
    require_few_enough(len(cohort.wanted))
    export = Export(cohort, request.user)
    note = "-incomplete" if export.unscored else ""
    return {
        "xlsx": (partial(write_xlsx, export.rows(), codebook=export.codebook()), f"cohort{note}.xlsx"),
        "csv": (partial(write_csv, export.rows()), f"cohort{note}.csv"),
        "codebook": (partial(write_csv, export.codebook()), "cohort-codebook.csv"),
    }[kind]


def _cohort(request: Request) -> Cohort:
    form = CriteriaForm(request.GET)
    if not form.is_valid():
        raise Refused(gettext("These filters no longer fit the clinic's lists and studies. Open Cohorts again."))
    return select(form.criteria)
