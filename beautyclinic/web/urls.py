from beautyclinic.web import accounts, patients, people, photos
from beautyclinic.web.access import ADMIN, ANYONE, DOCTOR, MEGABYTE, PUBLIC, route
from scoring.decode import MAX_BYTES

urlpatterns = [
    route("", accounts.home, "home", ANYONE),
    route("login/", accounts.login, "login", PUBLIC),
    route("logout/", accounts.logout, "logout", PUBLIC),
    route("welcome/<str:token>/", accounts.welcome, "welcome", PUBLIC),
    route("password/", accounts.change_password, "password", ANYONE),
    route("session/", accounts.session, "session", ANYONE),
    route("people/", people.index, "people", ADMIN),
    route("people/invite/", people.invite, "invite", ADMIN),
    route("people/<int:pk>/", people.edit, "person", ADMIN),
    route("people/<int:pk>/reset/", people.reset_password, "reset_password", ADMIN),
    route("audit/", people.audit_log, "audit", ADMIN),
    route("patients/", patients.index, "patients", DOCTOR),
    route("patients/new/", patients.edit, "new_patient", DOCTOR),
    route("patients/<int:pk>/", patients.detail, "patient", DOCTOR),
    route("patients/<int:pk>/edit/", patients.edit, "edit_patient", DOCTOR),
    route("patients/<int:pk>/visits/new/", patients.new_visit, "new_visit", DOCTOR),
    route("visits/<int:pk>/edit/", patients.edit_visit, "edit_visit", DOCTOR),
    route("visits/<int:pk>/delete/", patients.delete_visit, "delete_visit", DOCTOR),
    route("visits/<int:pk>/upload/", photos.upload, "upload", DOCTOR, max_bytes=MAX_BYTES + MEGABYTE // 2),
    route("photos/<int:pk>/", photos.result, "photo", DOCTOR),
    route("photos/<int:pk>/card/", photos.card, "photo_card", DOCTOR),
    route("photos/<int:pk>/edit/", photos.edit, "edit_photo", DOCTOR),
    route("photos/<int:pk>/pick/", photos.pick_face, "pick_face", DOCTOR),
    route("photos/<int:pk>/again/", photos.try_again, "score_again", DOCTOR),
    route("photos/<int:pk>/original/", photos.original, "original", DOCTOR),
    route("photos/<int:pk>/image/<slug:kind>/", photos.image, "image", DOCTOR),
    route("assessments/<int:pk>/heatmap/", photos.heatmap, "heatmap", DOCTOR),
]
