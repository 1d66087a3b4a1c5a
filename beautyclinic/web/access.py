"""Who may reach which URL. A route that names no roles is closed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path, reverse
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from beautyclinic.accounts import second_factor
from beautyclinic.accounts.models import ROLES, User
from beautyclinic.web import once
from beautyclinic.web.refusals import from_script, refusal
from scoring.errors import UserError

PUBLIC = None
ANYONE = ROLES
ADMIN, DOCTOR, RATER = ("admin",), ("doctor",), ("rater",)
STAFF = ("doctor", "photographer")
MEGABYTE = 1024**2
VERIFIED_DEVICE = "verified_device"  # in the session


class Request(HttpRequest):
    """A request that has passed the access check."""

    user: User


@dataclass(frozen=True)
class Rule:
    roles: tuple[str, ...] | None = ()
    max_bytes: int = 2 * MEGABYTE
    password_is_enough: bool = False  # for the pages of the second factor itself


RULES: dict[str, Rule] = {}


def route(
    pattern: str,
    view: Callable[..., HttpResponseBase],
    name: str,
    roles: tuple[str, ...] | None,
    **rule: Any,
) -> URLPattern:
    RULES[name] = Rule(roles, **rule)
    return path(pattern, view, name=name)


class AccessMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if getattr(request.resolver_match, "namespace", "") == "api":  # it has tokens and rules of its own
            return None
        rule = RULES.get(getattr(request.resolver_match, "url_name", ""), Rule())
        _end_if_idle(request)
        if rule.roles is not PUBLIC:
            if not isinstance(request.user, User):
                return _go_first(request, "login")
            if not rule.password_is_enough and (page := _second_factor_due(request, request.user)):
                return _go_first(request, page)
            if not set(rule.roles) & set(request.user.roles):
                raise PermissionDenied
        if int(request.META.get("CONTENT_LENGTH") or 0) > rule.max_bytes:
            return refusal(
                request,
                gettext("This is over the limit of {megabytes} MB.").format(megabytes=rule.max_bytes // MEGABYTE),
                413,
            )
        return once.begin(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal(request, str(error)) if isinstance(error, UserError) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 405 and not response.content:
            response = refusal(request, gettext("This address only takes a form. Go back, and use its button."), 405)
        add_never_cache_headers(response)  # a shared tablet keeps no faces
        return response


def _end_if_idle(request: HttpRequest) -> None:
    if not request.user.is_authenticated:
        return
    now = time.time()
    idle = now - request.session.setdefault("active_at", now)
    polling = request.method == "GET" and "HX-Request" in request.headers
    if idle > settings.IDLE_SECONDS:
        logout(request)
        messages.info(request, gettext("You were signed out after a time without activity."))
    elif idle > 20 and not polling:  # not on every request: each renewal is a write
        request.session["active_at"] = now


def _second_factor_due(request: HttpRequest, user: User) -> str:
    """The page that this session must pass first."""
    if device := second_factor.device_of(user):
        return "" if request.session.get(VERIFIED_DEVICE) == device.pk else "enter_code"
    return "set_up_second_factor" if second_factor.is_required() else ""


def _go_first(request: HttpRequest, page: str) -> HttpResponse:
    if not from_script(request):
        return redirect_to_login(request.get_full_path() if request.method == "GET" else "/", page)
    response = refusal(request, gettext("You are signed out. Sign in again."), 401)
    response["HX-Redirect"] = reverse(page)
    return response
