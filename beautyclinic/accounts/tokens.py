"""API tokens. Only their hashes are kept."""

from datetime import timedelta

from django.db import transaction
from knox.models import AuthToken

from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.errors import Refused

USUAL_DAYS, MOST_DAYS, MOST_TOKENS = 90, 730, 20


@transaction.atomic
def create(*, actor: User | None, user: User, days: int = USUAL_DAYS) -> str:
    if not 1 <= days <= MOST_DAYS:
        raise Refused(f"A token lasts from 1 to {MOST_DAYS} days.")
    if AuthToken.objects.filter(user=user).count() >= MOST_TOKENS:
        raise Refused(f"A person has at most {MOST_TOKENS} tokens. Revoke one first.")
    audit.record(actor, f"made an API token for {user.username}")
    return AuthToken.objects.create(user, timedelta(days=days))[1]


@transaction.atomic
def revoke(*, actor: User | None, user: User, start: str = "") -> None:
    """The token that starts so, or else all of the person's."""
    if count := AuthToken.objects.filter(user=user, token_key__startswith=start).delete()[0]:
        audit.record(actor, f"revoked {count} API token(s) of {user.username}")
