"""A cohort's results, as one reader may see them."""

import zipfile
from collections.abc import Collection
from functools import cached_property
from itertools import groupby
from typing import IO

import numpy as np
from django.utils.translation import gettext

from beautyclinic.accounts.models import User
from beautyclinic.cohorts import figures, methods, tables
from beautyclinic.cohorts.selection import Cohort
from beautyclinic.cohorts.tables import Result
from beautyclinic.cohorts.values import Source, values_of
from beautyclinic.errors import Refused
from beautyclinic.jobs.models import Job
from beautyclinic.measuring.drawing import for_print
from beautyclinic.panel.models import Study
from beautyclinic.panel.rating import blind_to
from beautyclinic.patients.models import Patient, Purpose, consenting
from beautyclinic.steps import in_steps

MOST_PATIENTS = 3000  # on a page. The command takes any number
_PLOTTED = ("chin_deviation", "facial_convexity")  # of the measurements, unless others are asked for


def is_blind(reader: User, cohort: Cohort) -> bool:
    """They have yet to rate a photo of one of these patients, or in a study whose agreement would be reported."""
    if not (unrated := blind_to(reader)):
        return False
    visits = (seen.pk for member in cohort.wanted for seen in member.visits)
    shown = {photo for visit in visits for photo in cohort.photos.get(visit, {}).values()}
    chosen = cohort.criteria.study
    members = Study.photos.through.objects.filter(**({"study": chosen} if chosen else {}))
    studies = {study for study, photo in members.values_list("study", "photo") if photo in shown}
    return not unrated.isdisjoint({*shown, *members.filter(study__in=studies).values_list("photo", flat=True)})


def require_few_enough(count: int) -> None:
    if count > MOST_PATIENTS:
        raise Refused(
            gettext(
                "A page takes at most {most:,} patients. Narrow the filters, or use the command export_cohort."
            ).format(most=MOST_PATIENTS)
        )


class Paper:
    def __init__(self, cohort: Cohort, with_scores: bool, plots: Collection[str] = ()) -> None:
        self.cohort, self.members, self._plots = cohort, cohort.paired, plots
        require_few_enough(len(self.members))
        self.values = values_of(cohort, self.members, scores=with_scores)
        self.results = tables.results_of(self.members, self.values)

    @property
    def patient_rows(self) -> list[list[str]]:
        return tables.patient_rows(self.members)

    @property
    def headings(self) -> list[str]:
        return tables.outcome_headings()

    @property
    def by_source(self) -> list[tuple[Source, list[Result]]]:
        return [(source, list(own)) for source, own in groupby(self.results, lambda one: one.outcome.source)]

    @property
    def many_tests(self) -> str:
        return methods.many_tests(self.results)

    @property
    def methods(self) -> list[str]:
        return methods.paragraphs(self.cohort, self.values, self.results)

    @property
    def plotted(self) -> list[Result]:
        wanted = {*_PLOTTED, *self._plots}
        return [one for one in self.results if not one.outcome.is_measured or one.outcome.key in wanted]

    @cached_property
    def cautions(self) -> list[str]:
        """Why its figures may still change."""
        studies = {one.question.study for one in self.values.by_outcome if one.question}
        screening = Job.objects.filter(kind="screening", key__in=[study.pk for study in studies])
        rating = [str(study) for study in studies if not (study.closed or study.imported)]
        unscored, unscreened = self.values.unscored, screening.exclude(status=Job.Status.DONE).exists()
        holding = {
            gettext("Incomplete: photos that a model has yet to score: {count}.").format(count=unscored): unscored,
            gettext("Incomplete: the latest ratings have not been screened."): unscreened,
            gettext("Still open to raters: {studies}.").format(studies=", ".join(sorted(rating))): rating,
        }
        return [caution for caution, holds in holding.items() if holds]

    @cached_property
    def average_faces(self) -> tuple[int, list[np.ndarray]]:
        """How many patients, and their average before and after. Only of those who consent to publication."""
        agreed = Patient.objects.filter(consenting(Purpose.PUBLICATION, "pk")).values_list("pk", flat=True)
        ids = {pk for page in in_steps(self.members) for pk in agreed.filter(pk__in=[one.patient.pk for one in page])}
        faces = figures.faces_to_average(self.cohort, [one for one in self.members if one.patient.pk in ids])
        return len(faces), [
            figures.average_face(own, round(figures.INCHES * figures.DPI)) for own in zip(*faces, strict=True)
        ]

    def write_figures(self, file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for result in self.plotted:
                for kind in ("svg", "pdf", "tiff"):
                    archive.writestr(f"{result.outcome.key}.{kind}", figures.paired_plot(result, kind))
            for stage, pixels in zip(("before", "after"), self.average_faces[1], strict=False):
                archive.writestr(f"average_face_{stage}.tiff", for_print(pixels, "tiff"))
            archive.writestr("captions.txt", "".join(f"{line}\n" for line in (*self.captions, *self.cautions)))

    @property
    def captions(self) -> tuple[str, str]:
        """Of the plots, and of the average faces."""
        # xgettext:no-python-format
        plots = gettext("Each thin line is a patient. The thick one joins the means, with their 95% intervals.")
        if count := self.average_faces[0]:
            return plots, gettext("The average face of {count} patients, before (left) and after.").format(count=count)
        return plots, gettext("Average faces need {count} patients who consent to publication.").format(
            count=figures.AVERAGED.start
        )
