"""The two database backends, on a file or a server of their own and from several threads."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from django.db import OperationalError, connection, transaction
from django.db import connections as handler
from django.db.models import JSONField
from django.db.utils import ConnectionHandler

from beautyclinic import connections
from beautyclinic.errors import outage
from beautyclinic.steps import short_transaction
from tests.servers import INSTALLED, SUITES, Servers

HERE = Path(__file__).parent

pytestmark = pytest.mark.one_deployment  # they make their own databases


class Threads:
    """Each function runs in a new thread, whose default database is this one."""

    def __init__(self, settings):
        self.settings = settings

    def start(self, function, *arguments):
        def connected():
            handler["default"] = ConnectionHandler({"default": self.settings})["default"]
            with closing(connection):
                return function(*arguments)

        pool = ThreadPoolExecutor(1)
        future = pool.submit(connected)
        pool.shutdown(wait=False)
        return future

    def run(self, function, *arguments):
        return self.start(function, *arguments).result(60)


def sql(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return [row[0] for row in cursor.fetchall()]


def note(text):
    sql("INSERT INTO notes (number, note) SELECT count(*), %s FROM notes", text)


def notes():
    return sql("SELECT note FROM notes ORDER BY number")


def with_notes(url, folder, blocker):
    with blocker.unblock():
        made = Threads(connections.database(url, folder))
        made.run(sql, "CREATE TABLE notes (number integer, note text)")
        yield made


@pytest.fixture
def threads(tmp_path, django_db_blocker):
    yield from with_notes("", tmp_path, django_db_blocker)


@pytest.fixture(scope="module")
def servers():
    if not INSTALLED:
        pytest.skip("needs MariaDB, Redis and mysqlclient")
    started = SUITES or Servers()
    yield started
    if started is not SUITES:
        started.stop()


@pytest.fixture
def mariadb(servers, tmp_path, django_db_blocker):
    yield from with_notes(servers.environment(servers.new_database())["DATABASE_URL"], tmp_path, django_db_blocker)


@pytest.mark.parametrize(("database", "atomic"), [("threads", True), ("threads", False), ("mariadb", True)])
def test_a_waiting_writer_goes_before_the_next_step_of_bulk_work(request, database, atomic):
    threads, write = request.getfixturevalue(database), transaction.atomic(note) if atomic else note

    def bulk():
        with transaction.atomic():
            note("step")
            doctor = threads.start(write, "doctor")
            time.sleep(1)
        for _ in range(3):
            transaction.atomic(note)("step")
        doctor.result()

    threads.run(bulk)
    assert threads.run(notes) == ["step", "doctor", "step", "step", "step"]


def test_bulk_work_passes_none_of_several_waiting_writers(threads):
    def bulk():
        with short_transaction():
            note("step")
            waiting = [threads.start(note, "user") for _ in range(6)]
            time.sleep(1)
        with short_transaction():
            note("step")
        return [one.result() for one in waiting]

    threads.run(bulk)
    assert threads.run(notes) == ["step", *["user"] * 6, "step"]


def test_all_who_wait_for_a_writer_that_never_ends_are_told_that_it_is_busy(threads):
    threads.settings["OPTIONS"]["timeout"] = 1
    with closing(sqlite3.connect(threads.settings["NAME"])) as stranger:
        stranger.execute("BEGIN IMMEDIATE")
        errors = [waiter.exception(60) for waiter in [threads.start(note, "late") for _ in range(4)]]
    assert [(type(error), outage(error).code) for error in errors] == [(OperationalError, "busy")] * 4
    threads.run(note, "at last")
    assert threads.run(notes) == ["at last"]


def test_a_large_transaction_does_not_shut_readers_out(threads):
    threads.settings["OPTIONS"]["timeout"] = 1

    @transaction.atomic
    def large():
        note("x" * 10**7)
        return threads.run(notes)

    assert threads.run(large) == []


def test_a_kept_connection_brings_nothing_along_and_follows_a_replaced_file(threads, tmp_path):
    def abandon():
        connection.disable_constraint_checking()
        sql("BEGIN")
        note("never committed")
        return connection.connection

    shutil.copy(threads.settings["NAME"], tmp_path / "empty")
    kept = threads.run(abandon)
    assert threads.run(lambda: (notes(), sql("PRAGMA foreign_keys"), connection.connection)) == ([], [1], kept)
    threads.run(note, "in the first file")
    (tmp_path / "empty").replace(threads.settings["NAME"])
    assert threads.run(notes) == []


def test_a_failed_secure_connection_names_its_cause(servers, mariadb, tmp_path):
    url = servers.environment(mariadb.settings["NAME"])["DATABASE_URL"]
    insisting = Threads(connections.database(f"{url}?ssl_ca={tmp_path}/ca.pem", tmp_path))
    said = str(outage(insisting.start(notes).exception(60)))
    assert "ssl_ca" in said
    assert "SSL" in said


def test_a_connection_that_the_server_ended_is_an_outage(mariadb):
    def idle():
        sql("SET SESSION wait_timeout = 1")
        time.sleep(2)
        notes()

    assert outage(mariadb.start(idle).exception(60)).code == "database_away"
    assert outage(OperationalError(4031, "MySQL's own number for that")).code == "database_away"


def test_json_is_kept_as_text_so_that_mysql_cannot_sort_its_keys(mariadb):
    assert mariadb.run(JSONField().db_type, connection) == "longtext"


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
@pytest.mark.parametrize("how", ["closes", "ends"])
def test_a_writer_keeps_its_lock_while_another_thread_lets_go_of_a_connection(tmp_path, how):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "slow.so", HERE / "slow_close.c"], check=True)
    environment = os.environ | {"LD_PRELOAD": str(tmp_path / "slow.so"), "PYTHONPATH": str(HERE.parents[1])}

    def race(name, *engine):
        (tmp_path / name).mkdir()
        command = [sys.executable, HERE / "closing_race.py", how, *engine]
        return subprocess.check_output(command, cwd=tmp_path / name, env=environment, text=True, timeout=120).strip()

    assert race("ours") == "sqlite3.OperationalError: database is locked"
    if race("stock", "django.db.backends.sqlite3") != "two writers":
        pytest.xfail("this SQLite keeps the lock by itself")
