import hashlib
import secrets
from datetime import timedelta
from typing import Any

from axes.utils import reset as unlock
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from beautyclinic.accounts import audit, tokens
from beautyclinic.accounts.models import Invitation, User
from beautyclinic.errors import Refused

LINK_LIFETIME = timedelta(days=7)


def attempted_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Normalised, so that changing the letter case buys no more guesses."""
    return User.normalize_username((credentials or request.POST).get("username") or "")


def named(username: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(username)).first():
        return user
    raise Refused(f"There is no user named {username}.")


def first_admin_token() -> str | None:
    return None if User.objects.filter(is_admin=True).exists() else _issue(None)


def find_invitation(token: str) -> Invitation | None:
    found = Invitation.objects.filter(token_hash=_hash(token), expires_at__gt=timezone.now()).first()
    return found if found and (found.user is None or found.user.is_active) else None


@transaction.atomic
def invite(*, actor: User, user: User) -> str:
    user.set_unusable_password()
    user.save()
    audit.record(actor, f"invited {user.username} as {', '.join(user.roles)}")
    return _issue(user)


@transaction.atomic
def reset_password(*, actor: User | None, user: User) -> str:
    """Ends the old password, every session that used it, and the person's API tokens."""
    tokens.revoke(actor=actor, user=user)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    audit.record(actor, f"reset the password of {user.username}")
    return _issue(user)


def accept(*, invitation: Invitation, user: User, password: str) -> None:
    user.set_password(password)  # slow on purpose, so nobody else is made to wait for it
    with transaction.atomic():
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise Refused("This link has already been used.")
        if invitation.user is None:
            user.is_admin = user.is_doctor = True
        user.save()
        unlock(username=user.username)
        audit.record(user, "set their password")


@transaction.atomic
def update_user(*, actor: User, user: User) -> None:
    if user.pk == actor.pk and not (user.is_admin and user.is_active):
        raise Refused("You cannot remove your own admin access. Ask another admin.")
    user.save()
    if not user.is_active:
        tokens.revoke(actor=actor, user=user)
    state = ", ".join(user.roles) if user.is_active else "disabled"
    audit.record(actor, f"changed {user.username}: {state}")


def _issue(user: User | None) -> str:
    token = secrets.token_urlsafe(32)
    Invitation.objects.filter(user=user).delete()
    Invitation.objects.create(token_hash=_hash(token), user=user, expires_at=timezone.now() + LINK_LIFETIME)
    return token


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
