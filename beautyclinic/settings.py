import ssl
from datetime import timedelta
from pathlib import Path

import environ
from csp.constants import NONE, SELF
from django.utils.translation import get_language_info, to_language
from platformdirs import user_data_path
from tzlocal import get_localzone_name

from beautyclinic import connections, home

env = environ.Env()

HOME = Path(env.str("BEAUTYCLINIC_HOME", "") or user_data_path("beautyclinic")).expanduser().resolve()
home.create(HOME)
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = home.secret(HOME / "secret.key")
KEY_FILE = Path(env.str("BEAUTYCLINIC_KEY_FILE", "") or HOME / "files.key").expanduser()
NAMED_HOSTS = env.list("BEAUTYCLINIC_HOSTS", default=[])
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]
ROOT_URLCONF = "beautyclinic.urls"
TIME_ZONE = env.str("BEAUTYCLINIC_TIME_ZONE", "") or get_localzone_name() or "UTC"
LOCALE_PATHS = [_PACKAGE / "locale"]
# Only those with a catalogue of ours: Django's own would translate half a page.
_TRANSLATED = [to_language(path.parents[1].name) for path in LOCALE_PATHS[0].glob("*/LC_MESSAGES/django.mo")]
LANGUAGES = [(code, get_language_info(code)["name_local"]) for code in ("en", *sorted(_TRANSLATED))]
LANGUAGE_CODE = env.str("BEAUTYCLINIC_LANGUAGE", "") or "en"
FORMAT_MODULE_PATH = "beautyclinic.formats"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "csp",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "beautyclinic.vault",
    "beautyclinic.accounts",
    "beautyclinic.jobs",
    "beautyclinic.patients",
    "beautyclinic.cases",
    "beautyclinic.assessments",
    "beautyclinic.panel",
    "beautyclinic.measuring",
    "beautyclinic.presenting",
    "beautyclinic.simulation",
    "beautyclinic.cohorts",
    "beautyclinic.imports",
    "beautyclinic.retraining",
    "beautyclinic.records",
    "beautyclinic.demo",
    "beautyclinic.web",
    "beautyclinic.serving",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "beautyclinic.web.once.OnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "beautyclinic.web.languages.ChosenLanguageMiddleware",
    # Before the CSRF check, which reads the body: strangers and oversized requests are turned away first.
    "beautyclinic.web.access.AccessMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "beautyclinic.web.frame.context",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.templatetags.i18n",
                "django.templatetags.l10n",
                "beautyclinic.web.tags",
                "beautyclinic.web.frame",
                "beautyclinic.web.charts",
                "beautyclinic.web.part_charts",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"  # no names in cookies
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": connections.database(env.str("DATABASE_URL", ""), HOME)}
REDIS_URL = env.str("REDIS_URL", "")
PRIVATE_NETWORK = env.bool("BEAUTYCLINIC_PRIVATE_NETWORK", False)
FEATURE_CACHE = HOME / "cache"
REPORT_FONTS = [Path(name) for name in env.list("BEAUTYCLINIC_FONTS", default=[])]
MEDIA_ROOT = Path(env.str("BEAUTYCLINIC_FILES", "") or HOME / "files").expanduser()
S3 = connections.s3(env.str("BEAUTYCLINIC_S3_URL", ""), env.str("BEAUTYCLINIC_S3_ENDPOINT", ""))
STORAGES = {
    "default": {"BACKEND": "beautyclinic.vault.storage.EncryptedStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_TEMP_DIR = HOME / "tmp"
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "beautyclinic.vault.uploads.NamelessUploadHandler",
]
DATA_UPLOAD_MAX_NUMBER_FILES = 501  # a folder and its manifest

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
IDLE_SECONDS = 60 * env.int("BEAUTYCLINIC_IDLE_MINUTES", 15)
SESSION_COOKIE_AGE = 12 * 3600
SESSION_EXPIRE_AT_BROWSER_CLOSE = True

# By name, not by address: a whole clinic shares one address.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_USERNAME_CALLABLE = "beautyclinic.accounts.services.attempted_username"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

OTP_TOTP_ISSUER = "Beauty Clinic"

BEHIND_PROXY = env.bool("BEAUTYCLINIC_BEHIND_PROXY", False)
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_PROXY else None
SECURE_SSL_REDIRECT = BEHIND_PROXY
SECURE_REDIRECT_EXEMPT = ["^healthz"]
TLS = BEHIND_PROXY or env.bool("BEAUTYCLINIC_TLS", False)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = TLS
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if TLS else 0
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: [NONE] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: [SELF] for name in ("script-src", "style-src", "img-src", "font-src", "connect-src", "form-action")},
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["beautyclinic.api.access.Tokens"],
    "DEFAULT_PERMISSION_CLASSES": ["beautyclinic.api.access.Roles"],
    "DEFAULT_THROTTLE_CLASSES": ["beautyclinic.api.access.Rate"],
    "DEFAULT_PAGINATION_CLASS": "beautyclinic.api.paging.NewestFirst",
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["beautyclinic.api.rendering.JsonInWords"],
    "DEFAULT_SCHEMA_CLASS": "beautyclinic.api.schema.WithErrors",
    "EXCEPTION_HANDLER": "beautyclinic.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
API_REQUESTS_A_MINUTE = env.int("BEAUTYCLINIC_API_RATE", 600)
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer"}
SPECTACULAR_SETTINGS = {
    "TITLE": "Beauty Clinic",
    "DESCRIPTION": "Make a token on your account page, and send it as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {
        "TermKindEnum": "beautyclinic.cases.models.Term.Kind",
        "ModelViewEnum": ["frontal", "profile"],
        "KindEnum": "beautyclinic.retraining.models.Run.Kind",
        "ViewEnum": "beautyclinic.patients.models.VIEW_CHOICES",
    },
}

# Kind of job: its queue, and the function that takes its key. Named, so that only workers import them.
JOB_KINDS = {
    "photo": ("scoring", "beautyclinic.analysing.photos.process_photo"),
    "heatmap": ("scoring", "beautyclinic.analysing.heatmaps.draw_heatmap"),
    "card": ("scoring", "beautyclinic.analysing.cards.measure_model"),
    "landmarks": ("scoring", "beautyclinic.measuring.tasks.find_landmarks"),
    "further": ("scoring", "beautyclinic.analysing.scores.score_further"),
    "variant": ("scoring", "beautyclinic.simulation.making.make_variant"),
    "rescore": ("general", "beautyclinic.assessments.following.rescore_all"),
    "review": ("general", "beautyclinic.assessments.following.look_again"),
    "remeasure": ("general", "beautyclinic.measuring.following.measure_all"),
    "screening": ("general", "beautyclinic.panel.screening.screen_job"),
    "import": ("general", "beautyclinic.imports.staged.import_job"),
    "training": ("training", "beautyclinic.retraining.tasks.train"),
}
# These can take minutes, so their worker runs each kind in a thread of its own, beside the rest of its queue.
JOBS_APART = ["import", "rescore", "review", "remeasure"]
JOBS_LAST = ["heatmap"]  # among equally urgent ones: a series should be measured before its slowest picture is drawn
JOB_BATCHES = {"photo": "beautyclinic.analysing.photos.begin_together"}
JOB_CHORES = {
    "general": ["beautyclinic.imports.staged.discard_old", "beautyclinic.files.settle_due"],
    "training": ["beautyclinic.retraining.workspaces.discard_stale_checkpoints"],
}
JOB_LOST_AFTER = timedelta(seconds=env.int("BEAUTYCLINIC_JOB_LOST_SECONDS", 30))
_STUCK_AFTER = timedelta(seconds=env.int("BEAUTYCLINIC_JOB_STUCK_SECONDS", 300))  # without progress
JOB_STUCK_AFTER = {"scoring": _STUCK_AFTER, "general": 3 * _STUCK_AFTER, "training": 6 * _STUCK_AFTER}
CELERY_BROKER_URL = REDIS_URL
# An upload must not wait for a Redis that is away.
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
if REDIS_URL.startswith("rediss:"):  # Celery would not check the certificate otherwise
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # none acknowledges late; unset, it warns
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "beautyclinic.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        "pydicom": {"level": "CRITICAL"},
    },
}
