import errno
import logging
from datetime import timedelta

import pytest
from django.utils import timezone

from beautyclinic.errors import Refused
from beautyclinic.jobs import runner, services
from beautyclinic.jobs.models import Job
from beautyclinic.logs import DiscreetFormatter
from tests.factories import work

steps = []


def scripted(claim):
    steps.pop(0)(claim)


@pytest.fixture(autouse=True)
def job(db, settings):
    settings.JOB_KINDS = {"test": ("scoring", f"{__name__}.scripted")}
    steps.clear()
    services.enqueue("test", 1)


def fail(error):
    def step(claim):
        raise error

    return step


def test_asking_twice_runs_once_but_asking_during_the_run_runs_again():
    services.enqueue("test", 1)
    steps.extend([lambda claim: services.enqueue("test", 1), lambda claim: None, "never reached"])
    work()
    assert steps == ["never reached"]
    assert Job.objects.get().status == "done"


def test_a_crash_is_retried_then_reported_without_its_message_in_the_log(capfd):
    secret = ValueError("Secret" + " Name")
    steps.extend([fail(secret)] * 3)
    work()
    job = Job.objects.get()
    assert (job.status, job.attempts) == ("failed", 3)
    logged = DiscreetFormatter().formatException((ValueError, secret, secret.__traceback__))
    assert "ValueError" in logged
    assert "Secret Name" not in logged + str(job.error) + capfd.readouterr().err


def test_a_refusal_is_final_and_shown():
    steps.append(fail(Refused("Too few patients.")))
    work()
    assert Job.objects.values_list("status", "error").get() == ("failed", "Too few patients.")


@pytest.mark.parametrize(
    ("silent_for", "attempts", "status"), [(5, 1, "running"), (90, 1, "queued"), (90, 3, "failed")]
)
def test_the_sweeper_takes_back_what_a_dead_worker_held(silent_for, attempts, status):
    Job.objects.update(status="running", attempts=attempts, heartbeat=timezone.now() - timedelta(seconds=silent_for))
    services.sweep()
    assert Job.objects.get().status == status


def test_a_worker_that_lost_its_job_saves_nothing():
    saved = []

    def step(claim):
        services.cancel("test", 1)
        with claim.saving():
            saved.append(True)

    steps.append(step)
    work()
    assert (saved, Job.objects.get().status) == ([], "cancelled")


def test_the_log_has_each_cause_of_an_error_and_none_of_their_messages():
    def read():
        raise OSError(errno.EIO, "Input/output error", "Secret" + " Name")

    with pytest.raises(KeyError) as raised:
        try:
            read()
        except OSError as error:
            raise KeyError(error.filename) from error
    logged = DiscreetFormatter().formatException((KeyError, raised.value, raised.tb))
    assert all(part in logged for part in ("KeyError", "in read", "OSError EIO"))
    assert "Secret Name" not in logged


def test_bulk_work_goes_in_small_batches_and_after_a_doctors_photos(settings):
    settings.JOB_BATCHES = {"test": ""}
    services.enqueue_many("test", range(100, 140), services.LATER)
    services.enqueue_many("test", range(200, 220), services.NOW)
    assert [job.key for job in runner.due(Job.objects.all(), 16)] == [1, *range(200, 215)]
    assert len(runner.due(Job.objects.filter(priority=services.LATER), 16)) == 4


def test_a_heatmap_waits_for_measurements_but_not_for_bulk_work():
    Job.objects.all().delete()
    for kind, priority in (("photo", services.LATER), ("heatmap", services.SOON), ("landmarks", services.SOON)):
        Job.objects.create(kind=kind, key=1, queue="scoring", priority=priority)
    for kind in ("landmarks", "heatmap", "photo"):
        [job] = runner.due(Job.objects.all())
        assert job.kind == kind
        job.delete()


def test_an_invitations_link_stays_out_of_the_log():
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": ("/welcome/a-Secret_1/",)})
    assert DiscreetFormatter().format(record) == "Internal Server Error: /welcome/.../"
