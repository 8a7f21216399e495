"""A Django project with three tenants. Usage: tracker_project.py DATABASE_URL COMMAND"""

import itertools
import random
import sys

from configuration import migrate_with, set_up

set_up(
    "tracker",
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    MIGRATION_MODULES={"tracker": "tracker_migrations"},
)

from django.contrib import admin
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth.models import Group, Permission, User
from django.db import IntegrityError, transaction
from django.test import Client
from django.urls import path
from tracker.models import Comment, Folder, Label, Plan, Tenant, Ticket

admin.site.register(Label)
urlpatterns = [path("admin/", admin.site.urls)]
dice = random.Random(20)


def migrate(**options):
    migrate_with("tracker", **options)


def any_of(rows):
    return dice.choice(list(rows.order_by("pk")) or [None])


def subtrees(tops):
    """The keys of these folders and of all below them."""
    keys, level = [], list(tops.values_list("pk", flat=True))
    while level:
        keys += level
        level = list(Folder.objects.filter(parent__in=level).values_list("pk", flat=True))
    return keys


def folders_of(tenant):
    return Folder.objects.filter(pk__in=subtrees(tenant.folder_set))


def tickets_of(tenant):
    return Ticket.objects.filter(folder__in=folders_of(tenant))


def movable_folder(tenant):
    return any_of(folders_of(tenant).exclude(name="home"))


def add_folder(tenant, _):
    Folder.objects.create(parent=any_of(folders_of(tenant)), name="folder")


def add_ticket(tenant, _):
    # Some bodies are large enough to be stored apart, so that the log leaves them out of an update.
    body = dice.randbytes(dice.choice([20, 20, 6000])).hex()
    ticket = Ticket.objects.create(
        folder=any_of(folders_of(tenant)), reporter=any_of(tenant.members), title="new", body=body
    )
    ticket.labels.add(any_of(tenant.label_set), any_of(tenant.label_set))


def add_comment(tenant, _):
    if ticket := any_of(tickets_of(tenant)):
        ticket.comment_set.create(
            author=any_of(tenant.members), reply_to=any_of(ticket.comment_set), details={"votes": dice.randrange(9)}
        )


def edit_ticket(tenant, _):
    if ticket := any_of(tickets_of(tenant)):
        ticket.title = f"edit {dice.randrange(1000)}"
        ticket.save(update_fields=["title", "changed"])
        ticket.labels.set([any_of(tenant.label_set)])


@transaction.atomic
def move_ticket(tenant, other):
    if ticket := any_of(tickets_of(tenant)):
        Ticket.objects.filter(pk=ticket.pk).update(folder=any_of(folders_of(other)))
        ticket.labels.set([any_of(other.label_set)])


@transaction.atomic
def move_subtree(tenant, other):
    """One row changes hands, and takes the folders, tickets and comments below it along. Labels stay behind."""
    if folder := movable_folder(tenant):
        moving = subtrees(Folder.objects.filter(pk=folder.pk))
        parent = dice.choice([None, any_of(folders_of(other).exclude(pk__in=moving))])
        folder.tenant, folder.parent = None if parent else other, parent
        folder.save()
        Ticket.labels.through.objects.filter(ticket__folder__in=moving).exclude(label__tenant=other).delete()


def delete_folder(tenant, _):
    """Only a small subtree, so that the tenants still grow."""
    folder = movable_folder(tenant)
    if folder and len(subtrees(Folder.objects.filter(pk=folder.pk))) <= 3 and dice.random() < 0.4:
        folder.delete()


def delete_ticket_or_thread(tenant, _):
    if row := any_of(dice.choice([tickets_of(tenant), Comment.objects.filter(ticket__in=tickets_of(tenant))])):
        row.delete()


def sign_up(tenant, _):
    user = User.objects.create_user(f"user{dice.randrange(10**12)}")
    user.groups.add(any_of(Group.objects))
    user.user_permissions.add(any_of(Permission.objects))
    tenant.members.add(user)


def share_user(tenant, other):
    other.members.add(any_of(tenant.members.filter(is_staff=False)) or any_of(other.members))


def lose_user(tenant, _):
    """One who only leaves is still named by tickets and comments."""
    if user := any_of(tenant.members.filter(is_staff=False)):
        dice.choice([user.delete, lambda: tenant.members.remove(user)])()


def change_plan(tenant, _):
    tenant.plan = any_of(Plan.objects)
    tenant.save()


GROWTH = [add_folder, add_ticket, add_ticket, add_comment, add_comment, edit_ticket]
CHURN = [move_ticket, move_subtree, delete_folder, delete_ticket_or_thread]
SHARED = [sign_up, sign_up, share_user, lose_user, change_plan]


def act(tenants, steps, rounds):
    for _ in rounds:
        dice.choice(steps)(dice.choice(tenants), dice.choice(tenants))


def install():
    migrate()
    Group.objects.create(name="agents").permissions.set(Permission.objects.filter(codename__endswith="ticket"))
    for name in ("free", "team", "large"):
        tenant = Tenant.objects.create(name=name + " customer", plan=Plan.objects.create(name=name))
        owner = User.objects.create_superuser(f"owner{tenant.pk}", password="secret")
        owner.groups.add(Group.objects.get())
        owner.user_permissions.add(Permission.objects.first())
        tenant.members.add(owner)
        tenant.folder_set.create(name="home")
        Label.objects.bulk_create(Label(tenant=tenant, name=name) for name in ("bug", "idea", "urgent"))
        LogEntry.objects.log_actions(owner.pk, tenant.label_set.all(), ADDITION)
        Client().force_login(owner)
    act(list(Tenant.objects.order_by("pk")), GROWTH + [sign_up], range(150))


def install_many():
    """A hundred tenants, whose users have names and addresses that a test can search for."""
    migrate()
    plan = Plan.objects.create(name="free")
    for name in ("team", "large"):
        Plan.objects.create(name=name)
    Group.objects.create(name="agents")
    for number in range(100):
        tenant = Tenant.objects.create(name=f"zq9marker customer {number}", plan=plan)
        tenant.members.add(User.objects.create_superuser(f"owner{number}"))
        tenant.folder_set.create(name="home")
        Label.objects.bulk_create(Label(tenant=tenant, name=name) for name in ("bug", "idea", "urgent"))
        for step in [sign_up] + GROWTH:
            step(tenant, tenant)
    for user in User.objects.all():
        user.username = user.first_name = user.password = f"zq9marker{user.pk}"
        user.email = f"zq9marker{user.pk}@corp.example"
        user.save()


def load():
    """Runs until it is killed."""
    dice.seed(21)
    act(list(Tenant.objects.order_by("pk")), 2 * GROWTH + 2 * CHURN + SHARED, itertools.count())


def grow():
    """Leaves the first tenant with rows of every kind, wherever the load was killed."""
    tenant = Tenant.objects.get(pk=1)
    for step in GROWTH:
        step(tenant, tenant)


def load_others():
    """Runs until it is killed, and touches nothing of the first tenant's."""
    act(list(Tenant.objects.exclude(pk=1).order_by("pk")), GROWTH + CHURN, itertools.count())


def work_masked():
    """The same, for a developer who has first set a password."""
    owner = User.objects.get(is_superuser=True)
    owner.full_clean()
    owner.set_password("secret")
    owner.save()
    work(owner.username)


def work(owner="owner1"):
    """What the first tenant does on a database of its own."""
    dice.seed(22)
    migrate(check_unapplied=True)
    tenant = Tenant.objects.get()
    assert tickets_of(tenant).count() == Ticket.objects.count() > 0
    client = Client()
    assert client.post("/admin/login/", {"username": owner, "password": "secret"}).status_code == 302
    assert client.post("/admin/tracker/label/add/", {"tenant": tenant.pk, "name": "moved"}).status_code == 302
    for step in 5 * (GROWTH + CHURN + SHARED):
        step(tenant, tenant)
    ticket = Ticket.objects.create(folder=tenant.folder_set.get(name="home"), title="after the move")
    ticket.labels.add(Label.objects.get(name="moved"))
    for broken in (
        lambda: ticket.labels.add(-1),
        lambda: Folder.objects.create(parent_id=-1),
        lambda: Folder.objects.create(),
        lambda: tenant.membership_set.create(user=User.objects.get(username=owner)),
    ):
        try:
            broken()
            sys.exit("A constraint is missing")
        except IntegrityError:
            pass


globals()[sys.argv[2]]()
