"""Reading a screened study."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment, ModelVersion
from beautyclinic.panel.models import Study
from beautyclinic.patients.models import Visit
from training import estimates
from training.estimates import Estimate


@dataclass(frozen=True)
class ModelAsRater:
    version: ModelVersion
    scores: dict[int, float]  # by photo
    held_out: bool
    with_panel: Estimate | None
    bias: float


def model_as_rater(study: Study) -> ModelAsRater | None:
    """On the photos that the model was not fitted on; where there are too few, on all, and marked so."""
    version = registry.active()
    panel = dict(study.scores.filter(kept=True).values_list("photo", "mean"))
    rated = Assessment.objects.filter(
        version=version, face__inspection__in=study.scores.filter(kept=True).values("photo")
    )
    unseen = dict(rated.filter(trained_on=False).values_list("face__photo", "score"))
    scores = unseen if len(unseen) >= 5 else dict(rated.values_list("face__photo", "score"))
    if not scores:
        return None
    predicted, actual = np.array([(score, panel[photo]) for photo, score in scores.items()]).T
    return ModelAsRater(
        version, scores, scores == unseen, estimates.correlation(predicted, actual), float(np.mean(predicted - actual))
    )


def paired_changes(scores: Iterable[tuple[int, str, float]]) -> dict[int, float]:
    """From (patient, stage, score): after minus before, for each patient who has both."""
    by_patient: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for patient, stage, score in scores:
        by_patient[patient][stage].append(score)
    return {
        patient: float(np.mean(stages[Visit.Stage.AFTER]) - np.mean(stages[Visit.Stage.BEFORE]))
        for patient, stages in by_patient.items()
        if len(stages) == 2
    }
