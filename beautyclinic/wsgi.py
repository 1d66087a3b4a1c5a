import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "beautyclinic.settings")
application = get_wsgi_application()

# A full collection of what has been imported takes a tenth of a second, perhaps while the write lock is held.
import_module(settings.ROOT_URLCONF)
gc.freeze()
