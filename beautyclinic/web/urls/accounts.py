from functools import partial

from django.views.i18n import JavaScriptCatalog

from beautyclinic.web import (
    accounts,
    branding,
    languages,
    people,
    security,
    status,
)
from beautyclinic.web.access import ADMIN, ANYONE, MEGABYTE, PUBLIC, route

urlpatterns = [
    route("", accounts.home, "home", ANYONE),
    route("login/", accounts.login, "login", PUBLIC),
    route("logout/", accounts.logout, "logout", PUBLIC),
    route("welcome/<str:token>/", accounts.welcome, "welcome", PUBLIC),
    route("password/", accounts.change_password, "password", ANYONE),
    route("session/", accounts.session, "session", ANYONE, password_is_enough=True),
    route("login/code/", security.enter_code, "enter_code", ANYONE, password_is_enough=True),
    route("account/", security.account, "account", ANYONE),
    route("account/second-factor/", security.set_up, "set_up_second_factor", ANYONE, password_is_enough=True),
    route("account/second-factor/off/", partial(security.change, renewing=False), "second_factor_off", ANYONE),
    route("account/recovery-codes/", partial(security.change, renewing=True), "recovery_codes", ANYONE),
    route("account/tokens/new/", security.new_token, "new_token", ANYONE),
    route("account/tokens/revoke/", security.revoke_token, "revoke_token", ANYONE),
    route("account/language/", languages.choose, "language", ANYONE),
    route("clinic/", branding.edit, "clinic", ADMIN, max_bytes=10 * MEGABYTE),
    route("clinic/logo/", branding.logo, "logo", PUBLIC),
    route("catalogue.js", JavaScriptCatalog.as_view(), "script_catalogue", PUBLIC),
    route("healthz", status.healthz, "healthz", PUBLIC),
    route("status/", status.status, "status", ADMIN),
    route("status/retry/", status.retry, "retry", ADMIN),
    route("people/policy/", people.policy, "policy", ADMIN),
    route("people/<int:pk>/revoke/", people.revoke, "revoke", ADMIN),
    route("people/", people.index, "people", ADMIN),
    route("people/invite/", people.invite, "invite", ADMIN),
    route("people/<int:pk>/", people.edit, "person", ADMIN),
    route("people/<int:pk>/reset/", people.reset_password, "reset_password", ADMIN),
    route("audit/", people.audit_log, "audit", ADMIN),
]
