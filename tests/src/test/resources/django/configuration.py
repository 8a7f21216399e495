"""The settings that the projects share. The database's URL is the first argument."""

import pathlib
import sys
import tempfile
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.core.management import call_command


def set_up(*apps, **more):
    database = urlsplit(sys.argv[1])
    is_mysql = database.scheme == "mysql"
    # The tests' Postgres databases have odd defaults on purpose.
    options = {} if is_mysql else {"options": "-c DateStyle=ISO -c standard_conforming_strings=on -c array_nulls=on"}
    settings.configure(
        SECRET_KEY="only for tests",
        ALLOWED_HOSTS=["testserver"],
        ROOT_URLCONF="__main__",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        INSTALLED_APPS=["django.contrib." + app for app in ("admin", "auth", "contenttypes", "sessions", "messages")] + list(apps),
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
        STATIC_URL="/static/",
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends." + ("mysql" if is_mysql else "postgresql"),
                "HOST": database.hostname,
                "PORT": database.port,
                "NAME": database.path[1:],
                "USER": database.username,
                "PASSWORD": database.password,
                "OPTIONS": options,
            }
        },
        **more,
    )
    django.setup()


def migrate_with(app, **options):
    """Django writes the application's migration anew each time, and always gives it the same name."""
    with tempfile.TemporaryDirectory() as folder:
        package = pathlib.Path(folder, app + "_migrations")
        package.mkdir()
        (package / "__init__.py").touch()
        sys.path.append(folder)
        call_command("makemigrations", app, verbosity=0, skip_checks=True)
        call_command("migrate", verbosity=0, skip_checks=True, **options)
