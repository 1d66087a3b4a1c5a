import atexit
import os
import shutil
import tempfile

os.environ["BEAUTYCLINIC_HOME"] = tempfile.mkdtemp(prefix="beautyclinic-test-")
atexit.register(shutil.rmtree, os.environ["BEAUTYCLINIC_HOME"], ignore_errors=True)

from beautyclinic.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
