from contextlib import contextmanager

from django.db import connection

from beautyclinic.panel import removal, screening, studies
from beautyclinic.panel.models import Presentation, Rating
from beautyclinic.patients.models import Photo
from beautyclinic.steps import ROWS
from tests import factories
from tests.beautyclinic.clinic import study_with
from tests.beautyclinic.crowd import add_patients
from tests.beautyclinic.raters import panel_of, place

PHOTOS = 1200


@contextmanager
def at_most(limit, table):
    """Holds that no transaction inserts or deletes more rows of this table."""
    depth, counts = len(connection.savepoint_ids), [0]

    def count(execute, sql, *rest):
        result = execute(sql, *rest)
        if len(connection.savepoint_ids) == depth:
            counts.append(0)
        if sql.startswith(("INSERT", "DELETE")) and table in sql.partition("(")[0]:
            counts[-1] += sql.count("(%s") if sql.startswith("INSERT") else rest[-1]["cursor"].rowcount
        return result

    with connection.execute_wrapper(count):
        yield
    assert (max(counts) > 0) == (limit > 0)
    assert max(counts) <= limit


def test_a_large_study_is_filled_dealt_screened_and_deleted_in_short_transactions(admin):
    add_patients(0, PHOTOS // 4)
    study, seats = study_with(admin, [], *panel_of(3))
    with at_most(0, "panel_presentation"), at_most(ROWS, "panel_study_photos"):
        assert studies.add_photos(actor=admin, study=study, photos=Photo.objects.all()) == PHOTOS
        studies.add_rater(actor=admin, study=study, user=admin, background="")
    with at_most(2 * ROWS, "panel_presentation"):
        assert place(seats[0]).total == PHOTOS * 11 // 10
    photos = list(Photo.objects.values_list("pk", flat=True))
    asked = study.questions.get()
    Rating.objects.bulk_create(
        Rating(rater=seat, question=asked, photo_id=pk, value=1 + pk % 5) for seat in seats for pk in photos
    )
    with at_most(ROWS, "panel_panelscore"):
        screening.screen_study(study)
    assert study.questions.get().scores.count() == PHOTOS
    with at_most(ROWS, "panel_rating"), at_most(ROWS, "panel_presentation"):
        removal.delete_study(actor=admin, study=study)
        factories.work()
    assert (Rating.objects.count(), Presentation.objects.count()) == (0, 0)
