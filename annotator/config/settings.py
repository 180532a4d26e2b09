"""Settings come from environment variables alone; docs/deployment.md lists them."""

from pathlib import Path
from urllib.parse import urlsplit

import environ

from annotator.config import environment, secret_key
from annotator.jobs.kinds import JobKind

HOME = environment.home()

_package = Path(__file__).resolve().parents[1]
# The wheel carries templates, static files and fixtures inside the package; a checkout keeps them beside it.
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

SECRET_KEY = secret_key.load_secret_key(HOME)
DEBUG = False

PUBLIC_URL = environment.public_url()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
PROXIES = environment.proxies()
WEB_PROCESSES = environment.count("AXONOTE_WEB_PROCESSES", default=2, most=64)
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    # Only a proxy that is trusted can say that a request came without TLS.
    SECURE_SSL_REDIRECT = bool(PROXIES)
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    # HSTS for subdomains, and its preloading, are for the domain's owner to choose. docs/deployment.md says more.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021", *([] if PROXIES else ["security.W008"])]

INSTALLED_APPS = [
    "annotator.config",
    "annotator.projects",
    "annotator.projects.throttling",
    "annotator.jobs",
    "annotator.corpus",
    "annotator.curation",
    "annotator.agreement",
    "annotator.exchange",
    "annotator.exchange.exports",
    "models_app.learning",
    "models_app.prediction",
    "models_app.prediction.language_model",
    "models_app.graph",
    "models_app.learning.review",
    "models_app.causal",
    "models_app.operations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    # First, so that static files and redirects to TLS get it too.
    "annotator.config.middleware.content_security_policy",
    "annotator.config.proxies.behind_proxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.config.middleware.api_errors_as_json",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotator.config.middleware.confirm_saved_forms",
    "annotator.config.middleware.InputErrorMiddleware",
]

ROOT_URLCONF = "annotator.config.urls"
WSGI_APPLICATION = "annotator.config.wsgi.application"

SESSION_ENGINE = "annotator.projects.accounts.sessions"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "annotator.core.template_filters",
                "annotator.core.option_names",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"

TIME_ZONE = "UTC"
USE_I18N = False

MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.projects.accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["annotator.core.rest.JSONRenderer"],
    "EXCEPTION_HANDLER": "annotator.core.rest.handle_exception",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotator.core.rest.FirstRendererNegotiation",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "annotator.config.openapi.RouteSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Axonote",
    "DESCRIPTION": "Send `Authorization: Token ...`, with a token from your account page. Your role in each project "
    "is the same as in its pages. Offsets are Unicode code points, end exclusive.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": ["annotator.config.openapi.add_shapes"],
}

# None unless an administrator has named an endpoint.
RANK_ON_IMPORT = environ.Env().bool("AXONOTE_RANK_ON_IMPORT", default=True)
LANGUAGE_MODEL = environment.language_model()

CELERY_APP = "annotator.config.celery.app"
CELERY_BROKER_URL = environment.broker_url(HOME)

# The keys are stored in jobs' rows.
JOB_KINDS = {
    "import": JobKind("annotator.exchange.imports.uploads.run_import", "short"),
    "import.preview": JobKind("annotator.exchange.imports.uploads.run_preview", "short"),
    "import.pubmed": JobKind("annotator.exchange.imports.pubmed.fetch.run_fetch", "short"),
    "import.undo": JobKind("annotator.exchange.imports.undo.run_undo", "short"),
    "upkeep": JobKind("annotator.curation.sentence_update_job.run_sentence_update", "short", blocks_archiving=True),
    "deletion": JobKind("models_app.operations.deletion.job.run_deletion", "short", runs_when_archived=True),
    "round": JobKind("models_app.learning.rounds.run_round", "training"),
    "idle-round": JobKind("models_app.learning.rounds.run_idle_round", "training", idle=True),
    "ranking": JobKind("models_app.learning.ranking.run_ranking", "training"),
    "review": JobKind("models_app.learning.review.find_label_errors.run_label_search", "training"),
    "prediction": JobKind("models_app.prediction.jobs.run_prediction", "prediction"),
    "suggest": JobKind("models_app.prediction.language_model.job.run_suggest", "prediction"),
    "tuning": JobKind("models_app.learning.tuning.run_tuning", "training"),
    "causal-training": JobKind("models_app.causal.training.run_training", "causal"),
    "causal-extraction": JobKind("models_app.causal.runs.run_extraction", "causal"),
    # It imports, so it takes its turn with the project's other imports.
    "causal-sending": JobKind("models_app.causal.corrections.run_sending", "short"),
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "annotator.config.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotator": {"level": "INFO"},
        "models_app": {"level": "INFO"},
        "django": {"level": "ERROR", "handlers": []},
        "waitress.queue": {"level": "ERROR"},
    },
}
