"""An admin's pages for users and the audit log."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST
from django_otp.plugins.otp_totp.models import TOTPDevice
from knox.models import AuthToken

from beautyclinic.accounts import second_factor, services, tokens
from beautyclinic.accounts.models import ROLES, AuditEntry, User
from beautyclinic.errors import Refused
from beautyclinic.patients.models import Patient
from beautyclinic.patients.search import fold
from beautyclinic.web.access import Request
from beautyclinic.web.merging import Merging, editing
from beautyclinic.web.pages import form_page, page_of, posted


class InviteForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "username", "is_doctor", "is_photographer", "is_rater", "is_admin"]

    def clean(self) -> Any:
        if not any(self.cleaned_data.get(f"is_{role}") for role in ROLES):
            raise forms.ValidationError(gettext("Choose at least one role."))
        return super().clean()


class PersonForm(Merging, InviteForm):
    class Meta(InviteForm.Meta):
        fields = [*InviteForm.Meta.fields, "is_active"]


def index(request: Request) -> HttpResponse:
    devices = TOTPDevice.objects.filter(user=OuterRef("pk"), confirmed=True)
    return render(
        request,
        "accounts/people.html",
        {
            "page": page_of(
                request, User.objects.annotate(has_second_factor=Exists(devices)).order_by("-is_active", "name"), 50
            ),
            "required": second_factor.is_required(),
            "locked_out": services.locked_out(),
        },
    )


def invite(request: Request) -> HttpResponse:
    def save(form: InviteForm) -> HttpResponse:
        return link_page(request, form.instance, services.invite(actor=request.user, user=form.instance))

    return form_page(
        request,
        InviteForm(*posted(request)),
        save,
        title=gettext("Invite a person"),
        submit=gettext("Create link"),
        back=reverse("people"),
    )


@editing
def edit(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)

    def save(form: PersonForm) -> HttpResponse:
        services.update_user(actor=request.user, user=person)
        return redirect("people")

    form = PersonForm(*posted(request), instance=person)
    return form_page(
        request,
        form,
        save,
        "accounts/person.html",
        title=str(person),
        person=person,
        back=reverse("people"),
        device=second_factor.device_of(person),
        tokens=AuthToken.objects.filter(user=person).count(),
    )


@require_POST
def reset_password(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    if person == request.user:
        raise Refused(gettext("Change your own password from your account page."))
    return link_page(request, person, services.reset_password(actor=request.user, user=person))


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    if "second_factor" not in request.POST:
        tokens.revoke(actor=request.user, user=person)
    elif person == request.user:
        raise Refused(gettext("Change your own second factor from your account page."))
    else:
        second_factor.remove(actor=request.user, user=person)
        messages.success(
            request,
            gettext(
                "{person} is signed out. They can sign in with the password alone, and set up a new second factor."
            ).format(person=person),
        )
    return redirect("person", pk)


@require_POST
def policy(request: Request) -> HttpResponse:
    second_factor.set_required(actor=request.user, required="require" in request.POST)
    return redirect("people")


def link_page(request: Request, person: User, token: str, back: str = "") -> HttpResponse:
    link = request.build_absolute_uri(reverse("welcome", args=[token]))
    return render(request, "accounts/link.html", {"person": person, "link": link, "back": back or reverse("people")})


def audit_log(request: Request) -> HttpResponse:
    entries = AuditEntry.objects.select_related("user").order_by("-pk")
    if record := fold(request.GET.get("record", "")):
        entries = entries.filter(patient_id__in=Patient.objects.filter(record_key=record).values("pk"))
    if username := User.normalize_username(request.GET.get("user", "")):
        entries = entries.filter(user__username=username)
    page = page_of(request, entries, 50)
    numbers = dict(
        Patient.objects.filter(pk__in=[entry.patient_id for entry in page.rows]).values_list("pk", "record_number")
    )
    return render(
        request,
        "accounts/audit.html",
        {"page": page, "rows": [(entry, numbers.get(entry.patient_id)) for entry in page.rows]},
    )
