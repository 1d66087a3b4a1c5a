"""List and search pages with 50,000 patients, against 500. Usage: python -m benchmarks.scale

BEAUTYCLINIC_TEST_DEPLOYMENT=clinic runs it on MariaDB.
"""

import os
from functools import partial

import django

from benchmarks.timing import median_seconds

SMALL, LARGE = 500, 50_000
# Everybody; a fiftieth; a twenty-fifth, which is nearly the most that is paired unasked; nobody.
COHORTS = [f"/cohorts/?{query}" for query in ("", "age_from=40&age_to=40", "age_from=40&age_to=41", "sex=male")]


def main() -> None:
    from django.conf import settings
    from django.db import connection, reset_queries
    from django.test.utils import CaptureQueriesContext

    from beautyclinic import startup
    from tests.beautyclinic.crowd import PAGES, add_patients, visitor

    startup.prepare()
    settings.ALLOWED_HOSTS.append("testserver")
    settings.API_REQUESTS_A_MINUTE = 10**6
    client = visitor()
    measured: list[dict[str, tuple[int, float]]] = []
    for start, stop in ((0, SMALL), (SMALL, LARGE)):
        add_patients(start, stop)
        if connection.vendor == "mysql":  # as the server does by itself within seconds
            connection.cursor().execute(f"ANALYZE TABLE {', '.join(connection.introspection.table_names())}")
        everybody = median_seconds(partial(client.get, "/cohorts/?all=1"), 1, 1)
        print(f"Pairing all {stop} patients: {everybody:.2f} s")
        measured.append({})
        for page in (*PAGES, *COHORTS):
            seconds = median_seconds(partial(client.get, page), 15, 2)
            client.get(page)  # so that the session's renewal falls outside the count
            reset_queries()
            with CaptureQueriesContext(connection) as queries:
                assert client.get(page).status_code == 200, page
            measured[-1][page] = len(queries), seconds
    for page in measured[0]:
        (few, quick), (many, slow) = (one[page] for one in measured)
        print(f"{page:40}{few:3}, {many:2} queries; {1000 * quick:6.1f}, {1000 * slow:7.1f} ms: {slow / quick:.1f} x")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main()
