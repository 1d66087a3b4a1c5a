"""Imports a sheet of ratings, all or nothing."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from beautyclinic.accounts.models import User
from beautyclinic.errors import Refused
from beautyclinic.imports import writing
from beautyclinic.imports.messages import Says
from beautyclinic.panel import questions, studies
from beautyclinic.panel.export import photo_code
from beautyclinic.panel.models import Question, Rater, Rating, Study
from beautyclinic.patients.intakes import patient_traces
from beautyclinic.patients.models import Photo, Purpose
from beautyclinic.steps import ROWS, in_steps
from scoring.models.targets import ATTRACTIVENESS
from training.progress import Progress, silent
from training.ratings.scales import Scale
from training.sheets.headings import Columns
from training.sheets.names import PhotoNames
from training.sheets.rating_layouts import read_ratings
from training.sheets.ratings import Ratings
from training.sheets.table import Row, place

_READ_AT_ONCE = 20_000  # in SQLite, writers wait for a read too
DEFAULT_STUDY = "Imported ratings"


class Destination(NamedTuple):
    study: str = DEFAULT_STUDY
    question: str = ATTRACTIVENESS

    def stored(self) -> tuple[Study | None, Question | None]:
        study = studies.named(self.study or DEFAULT_STUDY)
        return study, study.questions.filter(name=questions.name_for(self.question)).first() if study else None


def read(rows: list[Row], scale: Scale | None, to: Destination = Destination(), asked: Columns = Columns()) -> Ratings:
    scale = _scale(*to.stored(), scale)
    return read_ratings(rows, PhotoNames(_photo_names()), scale, asked, questions.name_for(to.question))


def import_ratings(
    *,
    actor: User | None,
    rows: list[Row],
    scale: Scale | None,
    to: Destination = Destination(),
    asked: Columns = Columns(),
    preview: bool = False,
) -> dict[str, Any]:
    return save_ratings(actor=actor, ratings=read(rows, scale, to, asked), to=to, preview=preview)


def save_ratings(
    *,
    actor: User | None,
    ratings: Ratings,
    to: Destination,
    preview: bool = False,
    progress: Progress = silent,
    conclude: writing.Conclude = lambda report, traces: None,
) -> dict[str, Any]:
    if preview:
        plan = _Plan(ratings, to)
        conclude(plan.report, plan.traces)
        return plan.report

    def attempt() -> dict[str, Any]:
        plan = _Plan(ratings, to)
        writer.holds = plan.traces
        if plan.new:
            _write(writer, plan)
        with writer.publishing():
            if plan.new:
                _claim_study(actor, plan)
            conclude(plan.report, plan.traces)
        return plan.report

    with writing.opened(actor, progress) as writer:
        return writer.persist(attempt)


class _Plan:
    """What a sheet adds, worked out without writing. Raises Refused for the first rating that cannot be added."""

    def __init__(self, ratings: Ratings, to: Destination) -> None:
        self.ratings, (study, question), scale = ratings, to.stored(), ratings.scale
        _scale(study, question, scale)
        self.study = study or Study(name=(to.study or DEFAULT_STUDY).strip(), imported=True)
        self.question = question or questions.as_last_asked(questions.name_for(to.question))
        self.question.study, self.question.scale = self.study, scale
        self.raters = self._raters()
        self.usable: dict[int, Photo] = {}
        for ids in in_steps(ratings.photos):
            self.usable |= Photo.objects.usable_for(Purpose.RATING).select_related("visit__patient").in_bulk(ids)
        self.traces = {trace for photo in self.usable.values() for trace in patient_traces(photo.visit.patient)}
        self.new = list(self._new())
        self.report = self._report()

    def rows(self) -> Iterator[Rating]:
        """Once the raters are saved."""
        for rater, photo, repeat in self.new:
            value = self.ratings.entries[rater, photo, repeat].value
            yield Rating(
                rater_id=self.raters[rater].pk,
                question_id=self.question.pk,
                photo_id=photo,
                repeat=bool(repeat),
                value=value,
            )

    def _raters(self) -> list[Rater]:
        study = self.study
        known = {rater.name.casefold(): rater for rater in study.raters.all()} if study.pk else {}
        number = study.next_rater_number() if study.pk else 1
        for index, name in enumerate(self.ratings.raters):
            if name.casefold() not in known:
                background = self.ratings.backgrounds.get(index, "")
                known[name.casefold()] = Rater(study=study, number=number, name=name, background=background)
                number += 1
        return [known[name.casefold()] for name in self.ratings.raters]

    def _new(self) -> Iterator[tuple[int, int, int]]:
        stored = self._stored()
        for key, entry in self.ratings.entries.items():
            earlier = stored.get(key)
            if key[1] not in self.usable:
                problem = Says.RATING_NOT_CONSENTED()
            elif earlier == entry.value:
                continue
            elif earlier is not None:
                problem = Says.RATING_DIFFERS(study=self.study, value=earlier)
            elif self.study.closed:
                problem = Says.RATING_FOR_CLOSED_STUDY(study=self.study)
            else:
                yield key
                continue
            raise Refused(Says.RATING_REFUSED(place=place(entry.row, entry.column), cause=problem))

    def _stored(self) -> dict[tuple[int, int, int], float | None]:
        seats, stored = {rater.pk: seat for seat, rater in enumerate(self.raters) if rater.pk}, {}
        for ids in in_steps(seats, min(ROWS, 1 + _READ_AT_ONCE // max(1, len(self.usable)))):
            given = Rating.objects.of_own_face().filter(rater__in=ids, question=self.question.pk or 0)
            rows = given.values_list("rater", "photo", "repeat", "value")
            stored.update({(seats[rater], photo, int(repeat)): value for rater, photo, repeat, value in rows})
        return stored

    def _report(self) -> dict[str, Any]:
        ratings = self.ratings
        values = [entry.value for entry in ratings.entries.values()]
        return {
            "ratings": len(values),
            "raters": len(ratings.raters),
            "rater_names": ratings.raters,
            "photos": len(self.usable),
            "added": len(self.new),
            "study": self.study.name,
            "question": self.question.name,
            "scale": str(ratings.scale),
            "range": [min(values), max(values)],
            "layout": ratings.layout,
            "ignored": ratings.ignored,
            "sample": [
                [self.usable[photo].file_name, ratings.raters[rater], entry.value]
                for (rater, photo, _), entry in islice(ratings.entries.items(), 8)
            ],
        }


def _write(writer: writing.Writer, plan: _Plan) -> None:
    study, by_patient = plan.study, defaultdict(list)
    writer.expected_rows = len(plan.new)
    if study.pk is None:
        study.name = uuid.uuid4().hex  # its own name stays free until it shows
        writer.write([study])
    writer.write([plan.question] if plan.question.pk is None else [])
    writer.write(rater for rater in plan.raters if rater.pk is None)
    writer.write(plan.rows())
    for photo in {photo for _, photo, _ in plan.new}:
        by_patient[plan.usable[photo].visit.patient_id].append(photo)
    writer.afterwards("ratings", ((study.pk, photos) for photos in by_patient.values()))


def _claim_study(actor: User | None, plan: _Plan) -> None:
    study, name = plan.study, plan.report["study"]
    if study.name != name and not studies.named(name):
        study.name = name
        studies.create_study(actor=actor, study=study, questions=[])
    elif not Study.objects.filter(pk=study.pk, closed=False).exists():
        raise writing.Overtaken
    if not Question._base_manager.filter(pk=plan.question.pk, name=plan.question.name).exists():  # it was corrected
        raise writing.Overtaken


def _scale(study: Study | None, question: Question | None, stated: Scale | None) -> Scale:
    if study and not study.imported:
        raise Refused(Says.IMPORT_STUDY_IN_BROWSER(study=study))
    if question is None:
        if stated is None:
            raise Refused(Says.IMPORT_SCALE_UNSTATED())
        return stated
    if stated and stated != question.scale:
        raise Refused(Says.IMPORT_SCALE_DIFFERS(study=study, scale=question.scale, stated=stated))
    return question.scale


def _photo_names() -> Iterator[tuple[int, str]]:
    for pk, name, record in Photo.objects.values_list("pk", "file_name", "visit__patient__record_number"):
        yield pk, f"{record}/{name}"  # cameras repeat names, and the record number tells them apart
        yield pk, photo_code(pk)
