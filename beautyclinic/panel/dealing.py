"""Gives a rater their turns when they come for them, so that adding photos or raters writes none."""

import random
from collections import defaultdict

import numpy as np
from django.db import transaction
from django.db.models import Count, Max, Q

from beautyclinic.panel import turns
from beautyclinic.panel.models import Presentation, Rater
from beautyclinic.steps import in_steps
from training.ratings.order import spread_out


def turns_due(rater: Rater) -> int:
    """How many `deal` would add."""
    photos = turns.undealt(rater).count()
    return photos and photos + _repeats_due(rater, photos)


def deal(rater: Rater) -> None:
    """Spreads the photos that are new to them through the turns that they have left, and moves none of those."""
    while (planned := _plan(rater)) and not _save(rater, planned):
        pass


def _repeats_due(rater: Rater, new: int) -> int:
    dealt = rater.presentations.of_own_face().aggregate(
        firsts=Count("pk", filter=Q(repeat=False)), repeats=Count("pk", filter=Q(repeat=True))
    )
    wanted = round((dealt["firsts"] + new) * rater.study.repeat_percent / 100)
    return min(new, max(0, wanted - dealt["repeats"]))


def _plan(rater: Rater) -> list[list[Presentation]]:
    """For each new photo, its turn and perhaps its repeat."""
    new = list(turns.undealt(rater))
    if not new:
        return []
    rng = random.SystemRandom()
    showings = new + rng.sample(new, _repeats_due(rater, len(new)))
    waiting = list(turns.left(rater).values_list("position", turns.whose(rater)))
    end = rater.presentations.aggregate(last=Max("position", default=0))["last"] + 1
    order = spread_out([row[-1] for row in waiting + showings], rng, fixed=len(waiting))
    ranks = np.argsort(order)
    if waiting:
        marks = [*ranks[: len(waiting)], len(order)], [*(position for position, _ in waiting), end]
        positions = np.interp(ranks[len(waiting) :], *marks)
    else:
        positions = end + ranks
    planned: dict[int, list[Presentation]] = defaultdict(list)
    for position, (subject, face, _) in sorted(zip(positions.tolist(), showings, strict=True)):
        own, shown = planned[subject], {f"{rater.study.subject}_id": subject}
        own.append(Presentation(rater=rater, **shown, face_index=face, repeat=bool(own), position=position))
    return list(planned.values())


def _save(rater: Rater, planned: list[list[Presentation]]) -> bool:
    """Stops where the plan is out of date, as when another tab is dealing too."""
    for page in in_steps(planned):
        faces = {own[0].photo_id or own[0].variant_id: own[0].face_index for own in page}
        with transaction.atomic():
            if {pk: face for pk, face, _ in turns.undealt(rater).filter(pk__in=faces)} != faces:
                return False
            Presentation.objects.bulk_create(turn for own in page for turn in own)
    return True
