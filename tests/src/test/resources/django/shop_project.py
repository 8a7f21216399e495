"""A Django project that runs on MySQL and on Postgres. Usage: shop_project.py DATABASE_URL COMMAND"""

import datetime
import decimal
import itertools
import sys

from configuration import migrate_with, set_up

set_up("shop", DEFAULT_AUTO_FIELD="django.db.models.BigAutoField", MIGRATION_MODULES={"shop": "shop_migrations"})

from django.contrib import admin
from django.contrib.auth.models import Group, Permission, User
from django.db import IntegrityError
from django.test import Client
from django.urls import path
from shop.models import Line, Order

urlpatterns = [path("admin/", admin.site.urls)]


def visit(user):
    """Logs in, adds a group through the admin site, which also writes its log, and orders something."""
    client = Client()
    answer = client.post("/admin/login/", {"username": user.username, "password": "secret"})
    assert answer.status_code == 302, f"{user} cannot log in"
    group = {"name": f"group{Group.objects.count()}", "permissions": [Permission.objects.first().pk]}
    assert client.post("/admin/auth/group/add/", group).status_code == 302, "cannot add a group"
    order = Order.objects.create(
        buyer=user, paid=user.pk % 2 == 1, deliver_at=datetime.time(9, 30), address="2001:db8::1", details={"gift": [1.5]}
    )
    return Line.objects.create(order=order, serial=2**62, price="9.90")


def migrate():
    migrate_with("shop")


def load():
    """Runs until it is killed."""
    for number in itertools.count(1):
        visit(User.objects.create_superuser(f"user{number}", password="secret"))
        Order.objects.filter(buyer=number - 1, paid=False).update(details={"reminded": True})


def work():
    migrate_with("shop", check_unapplied=True)
    first = User.objects.get(username="user1", is_active=True)
    line = Line.objects.get(order__buyer=first, order__paid=True, order__details__gift=[1.5])
    order = Order.objects.get(pk=line.order_id)
    found = (line.count, line.serial, line.price, order.deliver_at, order.address)
    assert found == (1, 2**62, decimal.Decimal("9.90"), datetime.time(9, 30), "2001:db8::1"), found
    assert datetime.timedelta(0) < order.placed - first.date_joined < datetime.timedelta(hours=1), order.placed

    visit(first)
    assert visit(User.objects.create_superuser("newcomer", password="secret")).count == 1
    for broken in (lambda: User.objects.create_user("newcomer"), lambda: Order.objects.create(buyer_id=-1)):
        try:
            broken()
            sys.exit("A constraint is missing")
        except IntegrityError:
            pass


globals()[sys.argv[2]]()
