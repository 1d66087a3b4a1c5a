"""A person's own choice of language, which outranks their browser's."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.http import require_POST

from beautyclinic.web.access import Request


class ChosenLanguageMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        if (language := getattr(request.user, "language", "")) in dict(settings.LANGUAGES):
            translation.activate(language)


@require_POST
def choose(request: Request) -> HttpResponse:
    chosen = request.POST.get("language", "")
    request.user.language = chosen if chosen in dict(settings.LANGUAGES) else ""
    request.user.save(update_fields=["language"])
    return redirect("account")
