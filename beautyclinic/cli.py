import gc
import os
import signal
import sys
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import cast


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "beautyclinic.settings"
    # Child processes run this copy of the code, installed or not, and never a module from the current folder.
    search = [str(Path(__file__).resolve().parents[1]), os.environ.get("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, search)), PYTHONSAFEPATH="1")
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    os.umask(0o077)
    gc.disable()  # a tenth of the start would go on collecting among modules, which stay
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    try:
        import_module("beautyclinic.settings")
    except ImproperlyConfigured as error:  # Django would go on to say that the command is unknown
        sys.exit(str(error))
    django.setup()
    gc.freeze()
    gc.enable()
    execute_from_command_line(["beautyclinic", *sys.argv[1:]])
