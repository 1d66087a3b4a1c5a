import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import include, path
from django.views.defaults import server_error

from beautyclinic.api import errors as api_errors
from beautyclinic.errors import outage
from beautyclinic.web.access import from_script

urlpatterns = [path("api/", include("beautyclinic.api.urls")), path("", include("beautyclinic.web.urls"))]


def handler500(request: HttpRequest) -> HttpResponse:
    """Here rather than in a middleware, because a full disk or a lost database also stops middleware."""
    trouble = outage(sys.exception())
    if request.path.startswith("/api/"):
        return api_errors.unexpected(trouble)
    if from_script(request) and trouble:
        return HttpResponse(str(trouble), "text/plain; charset=utf-8", trouble.status)
    if trouble:
        return HttpResponse(render_to_string("refused.html", {"message": str(trouble)}), status=trouble.status)
    return server_error(request)
