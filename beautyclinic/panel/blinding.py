"""Pages, the API and exports get their scores here: only doctors see any, and one who rates sees none too early."""

from collections.abc import Iterable
from dataclasses import replace

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext

from beautyclinic.accounts.models import User
from beautyclinic.assessments.services import PhotoState, photo_states
from beautyclinic.panel.models import Study
from beautyclinic.panel.rating import blind_to, progress_of
from beautyclinic.patients.models import Photo


def states_for(user: User | None, photos: Iterable[Photo]) -> list[PhotoState]:
    if user and not user.is_doctor:
        reason = gettext("Scores are for doctors.")
        return [replace(one, assessments=[], beside=[], withheld=reason) for one in photo_states(photos)]
    blind = blind_to(user) if user else set()
    reason = gettext("You are on the panel for this visit. Its scores are hidden until you have rated it.")
    return [
        replace(one, assessments=[], beside=[], withheld=reason) if one.photo.pk in blind else one
        for one in photo_states(photos)
    ]


def require_unblinded(user: User, photo_ids: Iterable[int]) -> None:
    if blind_to(user).intersection(photo_ids):
        raise still_rating()


def require_results_open(user: User, study: Study) -> None:
    require_unblinded(user, study.photos.values_list("pk", flat=True))
    for seat in study.raters.filter(user=user, study__simulated=True, study__closed=False):
        done, total = progress_of(seat)
        if done < total or study.variants.filter(portrait="").exists():
            raise still_rating()


def still_rating() -> PermissionDenied:
    return PermissionDenied(gettext("You still have some of these photos to rate. This opens when you have finished."))
