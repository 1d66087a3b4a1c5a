"""What work on accounts can leave in a record."""

from scoring.text import Phrase, gettext_noop


class Says(Phrase):
    ROLE_ADMIN = gettext_noop("admin")
    ROLE_DOCTOR = gettext_noop("doctor")
    ROLE_PHOTOGRAPHER = gettext_noop("photographer")
    ROLE_RATER = gettext_noop("rater")
    ROLE_AFTER_OTHERS = gettext_noop("{roles}, {role}")


class Did(Phrase):
    REQUIRED_SECOND_FACTOR = gettext_noop("made a second factor required")
    MADE_SECOND_FACTOR_OPTIONAL = gettext_noop("made a second factor optional")
    SET_UP_SECOND_FACTOR = gettext_noop("set up a second factor")
    USED_RECOVERY_CODE = gettext_noop("used a recovery code")
    GOT_RECOVERY_CODES = gettext_noop("got new recovery codes")
    REMOVED_SECOND_FACTOR = gettext_noop("removed the second factor of {username}")
    INVITED_USER = gettext_noop("invited {username} as {roles}")
    RESET_PASSWORD = gettext_noop("reset the password of {username}")
    SET_PASSWORD = gettext_noop("set their password")
    DISABLED_USER = gettext_noop("changed {username}: disabled")
    CHANGED_USER = gettext_noop("changed {username}: {roles}")
    MADE_TOKEN = gettext_noop("made an API token for {username}")
    REVOKED_TOKENS = gettext_noop("revoked {count} API token(s) of {username}")
    CHANGED_CLINIC = gettext_noop("changed the clinic's name or logo")
    CHANGED_PASSWORD = gettext_noop("changed their password")
