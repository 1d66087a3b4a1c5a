import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "beautyclinic.settings")
app = Celery("beautyclinic", include=["beautyclinic.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
