"""An admin's page for the clinic's name and logo."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, gettext_lazy

from beautyclinic.accounts import branding
from beautyclinic.accounts.models import Clinic
from beautyclinic.web.access import Request
from beautyclinic.web.merging import Merging, editing
from beautyclinic.web.pages import form_page, posted


class ClinicForm(Merging, forms.ModelForm):
    file = forms.FileField(label=gettext_lazy("Logo"), required=False, widget=forms.FileInput({"accept": "image/*"}))
    no_logo = forms.BooleanField(label=gettext_lazy("Remove the logo"), required=False)

    class Meta:
        model = Clinic
        fields = ["name"]


@editing
def edit(request: Request) -> HttpResponse:
    clinic = branding.clinic()

    def save(form: ClinicForm) -> HttpResponse:
        if file := form.cleaned_data["file"]:
            clinic.logo = branding.as_logo(file)
        elif form.cleaned_data.get("no_logo"):
            clinic.logo = b""
        branding.save_clinic(actor=request.user, clinic=clinic)
        return redirect("clinic")

    form = ClinicForm(*posted(request), instance=clinic)
    if not clinic.logo:
        del form.fields["no_logo"]
    return form_page(request, form, save, "accounts/clinic.html", title=gettext("Name and logo"))


def logo(request: HttpRequest) -> HttpResponse:
    if not (content := branding.clinic().logo):
        raise Http404
    return HttpResponse(bytes(content), "image/png")
