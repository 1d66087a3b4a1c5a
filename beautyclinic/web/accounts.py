"""Signing in and out, and passwords."""

from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.auth import views
from django.contrib.auth.forms import BaseUserCreationForm, PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext

from beautyclinic.accounts import audit, services
from beautyclinic.accounts.messages import Did
from beautyclinic.accounts.models import User
from beautyclinic.web.access import Request
from beautyclinic.web.pages import form_page, posted
from beautyclinic.web.refusals import refusal

login = views.LoginView.as_view(template_name="accounts/login.html")
logout = views.LogoutView.as_view()


class WelcomeForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["name", "username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = gettext("At least 10 characters, and not a common password.")
        self.fields["password2"].help_text = ""
        self.fields["username"].disabled = self.instance.pk is not None


def home(request: Request) -> HttpResponse:
    if request.user.sees_patients:
        return redirect("today")
    return redirect("studies" if request.user.is_admin else "rating")


def session(request: Request) -> HttpResponse:
    """Open pages poll this, and leave the screen when the session has ended."""
    return HttpResponse(status=204)


def welcome(request: HttpRequest, token: str) -> HttpResponse:
    invitation = services.find_invitation(token)
    if invitation is None:
        return refusal(request, gettext("This link has been used or has expired. Ask an admin for a new one."), 404)

    def save(form: forms.ModelForm) -> HttpResponse:
        services.accept(invitation=invitation, user=form.instance, password=form.cleaned_data["password1"])
        auth.login(request, form.instance, "django.contrib.auth.backends.ModelBackend")
        return redirect("home")

    title = gettext("Choose your password") if invitation.user else gettext("Create the first admin")
    return form_page(
        request,
        WelcomeForm(*posted(request), instance=invitation.user),
        save,
        title=title,
        submit=gettext("Save and sign in"),
    )


def change_password(request: Request) -> HttpResponse:
    def save(form: PasswordChangeForm) -> HttpResponse:
        form.save(commit=False).save(update_fields=["password"])  # an admin may have changed the rest
        auth.update_session_auth_hash(request, request.user)
        audit.record(request.user, Did.CHANGED_PASSWORD())
        messages.success(request, gettext("Your password is changed."))
        return redirect("home")

    return form_page(
        request, PasswordChangeForm(request.user, *posted(request)), save, title=gettext("Change your password")
    )
