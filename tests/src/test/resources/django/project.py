"""A Django project of nothing but Django's own applications. Usage: project.py DATABASE_URL COMMAND"""

import itertools
import sys

from configuration import set_up

set_up()

from django.contrib import admin
from django.contrib.auth.models import Group, Permission, User
from django.core.management import call_command
from django.db import IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]


def log_in(name):
    client = Client()
    answer = client.post("/admin/login/", {"username": name, "password": "secret"})
    assert answer.status_code == 302, f"{name} cannot log in"
    return client


def add_group(client, name):
    """Through the admin site, which also writes its log."""
    answer = client.post("/admin/auth/group/add/", {"name": name, "permissions": [Permission.objects.first().pk]})
    assert answer.status_code == 302, f"cannot add {name}"
    return Group.objects.get(name=name)


def migrate():
    call_command("migrate", verbosity=0, skip_checks=True)


def migrate_halfway():
    """Leaves Django's own later migrations to come: they retype columns, drop one, and add a table."""
    for app, last in (("contenttypes", "0001"), ("auth", "0001")):
        call_command("migrate", app, last, verbosity=0, skip_checks=True)


def migrate_next():
    """Applies the first of the migrations that are left."""
    executor = MigrationExecutor(connection)
    migration, _ = executor.migration_plan(executor.loader.graph.leaf_nodes())[0]
    executor.migrate([(migration.app_label, migration.name)])


def load_users():
    """Runs until it is killed, on columns that every migration has."""
    for number in itertools.count(1):
        User.objects.create(username=f"user{number}", last_login="2020-01-01T00:00:00Z")
        User.objects.filter(pk=number // 2).update(is_staff=number % 3 == 0)
        if number % 5 == 0:
            Group.objects.create(name=f"group{number}").user_set.add(number)


def load():
    """Runs until it is killed. The first user is never deleted."""
    for number in itertools.count(1):
        user = User.objects.create_superuser(f"user{number}", f"{number}@example.org", "secret")
        client = log_in(user.username)
        user.groups.add(add_group(client, f"group{number}"))
        if number % 3 == 0:
            client.logout()
        if number % 5 == 0:
            User.objects.get(username=f"user{number - 2}").delete()


def work():
    call_command("migrate", check_unapplied=True, verbosity=0, skip_checks=True)
    group = add_group(log_in("user1"), "after the move")
    user = User.objects.create_user("newcomer")
    user.groups.add(group)
    for broken in (lambda: User.objects.create_user("newcomer"), lambda: user.groups.add(-1)):
        try:
            broken()
            sys.exit("A constraint is missing")
        except IntegrityError:
            pass


globals()[sys.argv[2]]()
