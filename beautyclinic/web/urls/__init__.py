"""Every page's address, and the roles that may reach it."""

from beautyclinic.web.urls import accounts, clinic, models, outcomes, panel, presenting

urlpatterns = [
    *accounts.urlpatterns,
    *clinic.urlpatterns,
    *presenting.urlpatterns,
    *outcomes.urlpatterns,
    *panel.urlpatterns,
    *models.urlpatterns,
]
