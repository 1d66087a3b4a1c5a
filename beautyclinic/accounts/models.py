from functools import reduce

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils.translation import gettext_lazy

from beautyclinic.accounts.messages import Says
from beautyclinic.text import MessageField
from scoring.text import Text

_ROLE_NAMES = {
    "admin": Says.ROLE_ADMIN(),
    "doctor": Says.ROLE_DOCTOR(),
    "photographer": Says.ROLE_PHOTOGRAPHER(),
    "rater": Says.ROLE_RATER(),
}
ROLES = tuple(_ROLE_NAMES)


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username=User.normalize_username(username or ""))


class User(AbstractBaseUser):
    username = models.CharField(
        gettext_lazy("username"), max_length=100, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(gettext_lazy("full name"), max_length=150)
    is_admin = models.BooleanField(gettext_lazy("Admin: manages people, studies and models"), default=False)
    is_doctor = models.BooleanField(gettext_lazy("Doctor: sees patients and their scores"), default=False)
    is_photographer = models.BooleanField(
        gettext_lazy("Photographer: registers patients and takes photos, and sees no score"), default=False
    )
    is_rater = models.BooleanField(gettext_lazy("Rater: rates photos blind"), default=False)
    is_active = models.BooleanField(gettext_lazy("May sign in"), default=True)
    language = models.CharField(max_length=15, blank=True)  # blank: the browser's
    session_epoch = models.IntegerField(default=0, editable=False)  # raising it ends every session

    objects = UserManager()
    USERNAME_FIELD = "username"

    class Meta:
        verbose_name = gettext_lazy("user")

    def __str__(self) -> str:
        return self.name or self.username

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}.{self.session_epoch}"

    def end_sessions(self) -> None:
        User.objects.filter(pk=self.pk).update(session_epoch=models.F("session_epoch") + 1)
        self.refresh_from_db(fields=["session_epoch"])

    @classmethod
    def normalize_username(cls, username: str) -> str:
        return super().normalize_username(username).strip().lower()  # tablets capitalise the first letter

    @property
    def roles(self) -> list[str]:
        return [role for role in ROLES if getattr(self, f"is_{role}")]

    @property
    def sees_patients(self) -> bool:
        return self.is_doctor or self.is_photographer

    @property
    def roles_in_words(self) -> Text:
        names = [_ROLE_NAMES[role] for role in self.roles]
        return reduce(lambda roles, role: Says.ROLE_AFTER_OTHERS(roles=roles, role=role), names) if names else ""


class Invitation(models.Model):
    """A one-time link that sets a password. Without a user, it creates the first admin."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE)
    expires_at = models.DateTimeField()


class RecoveryCode(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="recovery_codes")
    digest = models.CharField(max_length=64)


class Policy(models.Model):
    """One row, or none for the defaults."""

    second_factor_required = models.BooleanField(default=False)


class Clinic(models.Model):
    """One row, or none for the product's own name."""

    name = models.CharField(gettext_lazy("The clinic's name"), max_length=60, blank=True)
    logo = models.BinaryField(default=b"")  # a small PNG

    def __str__(self) -> str:
        return self.name or "Beauty Clinic"


class AuditEntry(models.Model):
    ERASED = -1  # in place of the patient

    at = models.DateTimeField(auto_now_add=True)
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT)  # null: the command line, or see `cause`
    action = MessageField()
    cause = MessageField(blank=True, default="")  # of what the site did by itself
    # No foreign key: the entry outlives the patient, and holds nothing personal.
    patient_id = models.BigIntegerField(null=True, db_index=True)


class Submission(models.Model):
    """A form that has been sent. Its reply is encrypted with a key that only the same form, sent again, gives."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, null=True, on_delete=models.CASCADE)
    at = models.DateTimeField(auto_now_add=True, db_index=True)
    reply = models.BinaryField(null=True)  # null while it is being carried out, and empty after an erasure
