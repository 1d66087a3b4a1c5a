"""Screens a study's ratings and stores what follows from them."""

from dataclasses import asdict
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Value

from beautyclinic.jobs.runner import Claim
from beautyclinic.panel import material
from beautyclinic.panel.models import PanelScore, Question, Rating, Screening, Study, picked_face
from beautyclinic.panel.removal import clear_away
from beautyclinic.steps import in_steps
from training.estimates import correlation
from training.ratings.agreement import intraclass
from training.ratings.raters import retest_pairs
from training.ratings.screening import Overrules, PhotoScore, Screened, screen
from training.ratings.votes import Votes

PICTURE_RATERS, PICTURE_PHOTOS = 40, 300
_ROW = np.dtype([("pk", int), ("rater", int), ("photo", int), ("value", float), ("repeat", bool), ("seconds", float)])


def screen_job(claim: Claim) -> None:
    """The last job of a deleted study clears its rows away."""
    if study := Study.with_deleted.filter(pk=claim.key).first():
        if study.deleted:
            clear_away(study, claim.progress)
        else:
            screen_study(study)


def screen_study(study: Study) -> None:
    for question in study.questions.all():
        screen_question(question)


def screen_question(question: Question) -> dict[str, Any]:
    study = question.study
    faces = _faces_in(study)
    ratings = Rating.objects.of_own_face().filter(material.counted_in(study), question=question, value__isnull=False)
    columns = [study.subject if name == "photo" else name for name in _ROW.names or ()]
    rows = np.fromiter(ratings.order_by("pk").values_list(*columns).iterator(20_000), _ROW)
    votes = Votes(rows["rater"], rows["photo"], question.scale.to_five(rows["value"]), rows["repeat"], rows["seconds"])
    decided: dict[str, dict[int, bool]] = {"rater": {}, "photo": {}, "rating": {}}
    for overrule in question.overrules.all():
        decided[overrule.subject][overrule.subject_id] = overrule.keep
    positions = np.flatnonzero(np.isin(rows["pk"], list(decided["rating"])))
    screened = screen(
        votes,
        Overrules(decided["rater"], decided["photo"], {int(at): decided["rating"][rows["pk"][at]] for at in positions}),
    )
    first = votes[~votes.repeat]
    kept_photos = [photo for photo, score in screened.photos.items() if score.kept]
    summary = {
        "ratings": len(first),
        "icc": intraclass(first),
        "icc_screened": intraclass(votes[screened.kept & np.isin(votes.photo, kept_photos)]),
        "retest": correlation(*retest_pairs(votes)),
        "retest_pairs": len(retest_pairs(votes)[0]),
        "raters": {
            str(rater): asdict(check) | {"bias": screened.bias.get(rater), "kept": rater in screened.kept_raters}
            for rater, check in screened.raters.items()
        },
        "outliers": rows["pk"][screened.outliers].tolist(),
        "picture": _picture(first, screened),
    }
    _save_scores(question, screened.photos, faces)
    with transaction.atomic():
        if Question.objects.filter(pk=question.pk, study__deleted=False).exists():
            Screening.objects.update_or_create(question=question, defaults={"summary": summary})
    return summary


def _faces_in(study: Study, **which: object) -> dict[int, int]:
    if study.simulated:
        return dict(study.variants.filter(study__deleted=False, **which).values_list("pk", Value(0)))
    return dict(study.photos.filter(**which).values_list("pk", picked_face("pk")))


def _save_scores(question: Question, scores: dict[int, PhotoScore], faces: dict[int, int]) -> None:
    """Leaves out a photo that has left the study, or had another face picked, since `faces` were read."""
    subject = question.study.subject
    for page in in_steps(sorted({*scores, *question.scores.values_list(subject, flat=True)})):
        rows = [
            PanelScore(question=question, face_index=faces[pk], **{f"{subject}_id": pk}, **asdict(scores[pk]))
            for pk in page
            if pk in scores and pk in faces
        ]
        with transaction.atomic():
            now = _faces_in(question.study, pk__in=page)
            question.scores.filter(**{f"{subject}__in": page}).delete()
            PanelScore.objects.bulk_create(row for row in rows if now.get(row.subject_id) == row.face_index)


def _picture(votes: Votes, screened: Screened) -> dict[str, Any]:
    """Each rater's answers as a string of levels, with the photos in order of their mean."""
    photos = sorted(screened.photos, key=lambda photo: screened.photos[photo].mean)
    photos = photos[:: -(-len(photos) // PICTURE_PHOTOS) or 1]
    rows = {}
    for rater in list(screened.raters)[:PICTURE_RATERS]:
        own = votes[votes.rater == rater]
        levels = dict(zip(own.photo.tolist(), np.floor(own.value + 0.5).astype(int).tolist(), strict=True))
        rows[str(rater)] = "".join(str(levels.get(photo, ".")) for photo in photos)
    return {"photos": photos, "rows": rows}
