from csp.decorators import csp_update
from django.urls import include, path, re_path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from beautyclinic.api import assessments, cases, errors, patients, photos, ratings, sketches, training

router = SimpleRouter()
for prefix, resource in {
    "patients": patients.Patients,
    "visits": patients.Visits,
    "operations": cases.Operations,
    "terms": cases.Terms,
    "photos": photos.Photos,
    "assessments": assessments.Assessments,
    "sketches": sketches.Sketches,
    "studies": ratings.Studies,
    "panels": ratings.Panels,
    "ratings": ratings.Ratings,
    "runs": training.Runs,
    "models": training.Models,
    "networks": training.Networks,
}.items():
    router.register(prefix, resource, prefix)

app_name = "api"
# The schema and its viewer hold no data, and are open to anybody.
urlpatterns = [
    path("v1/", include(router.urls)),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path(
        "docs/",
        csp_update({"img-src": ["data:", "blob:"]})(TemplateView.as_view(template_name="api.html")),
        name="viewer",
    ),
    re_path("", errors.not_found),
]
