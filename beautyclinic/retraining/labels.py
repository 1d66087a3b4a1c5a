"""Which screened scores a model may learn from."""

from collections import defaultdict

import numpy as np
from django.db.models import F, QuerySet

from beautyclinic.panel.models import PanelScore
from beautyclinic.panel.studies import showable_photos
from beautyclinic.patients.models import Photo, Purpose
from beautyclinic.retraining.models import Label, Run


def available() -> QuerySet[PanelScore]:
    return PanelScore.objects.filter(showable_photos().usable_for(Purpose.TRAINING).including("photo"), kept=True)


def still_allowed(labels: QuerySet[Label]) -> QuerySet[Label]:
    """The patient still consents, was an adult, and the face is still filed as theirs."""
    return labels.filter(
        Photo.objects.usable_for(Purpose.TRAINING).including("face__photo"),
        face__photo__visit__patient=F("patient"),
        face__inspection__isnull=False,
    )


def snapshot(run: Run) -> list[Label]:
    """A photo rated in several studies gets their mean, weighted by the number of ratings."""
    by_face = defaultdict(list)
    for score in (
        available()
        .annotate(face=F("photo__inspection__face"), patient=F("photo__visit__patient"))
        .order_by("photo", "study")
    ):
        by_face[score.face, score.patient].append(score)
    labels = []
    for (face, patient), scores in by_face.items():
        share = np.array([score.count for score in scores]) / sum(score.count for score in scores)
        variances = [score.error_variance for score in scores if score.error_variance is not None]
        labels.append(
            Label(
                run=run,
                face_id=face,
                patient_id=patient,
                mean=float(share @ [score.mean for score in scores]),
                distribution=(share @ np.array([score.distribution for score in scores])).tolist(),
                error_variance=float(share**2 @ variances) if len(variances) == len(scores) else None,
            )
        )
    return labels
