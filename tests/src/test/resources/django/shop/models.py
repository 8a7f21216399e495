"""The fields to which Django gives other types on MySQL than on Postgres."""

import uuid

from django.conf import settings
from django.db import models


class Order(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    buyer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    paid = models.BooleanField(default=False)
    placed = models.DateTimeField(auto_now_add=True)
    deliver_at = models.TimeField(null=True)
    address = models.GenericIPAddressField(null=True)
    details = models.JSONField(default=dict)


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    count = models.PositiveIntegerField(db_default=1)
    serial = models.PositiveBigIntegerField()
    price = models.DecimalField(max_digits=8, decimal_places=2)
