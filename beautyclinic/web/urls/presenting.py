from beautyclinic.web import consulting, sketches, visits_compared
from beautyclinic.web.access import DOCTOR, route

urlpatterns = [
    route("patients/<int:pk>/consult/", consulting.consult, "consult", DOCTOR),
    route("patients/<int:pk>/compare/", visits_compared.compare, "compare_visits", DOCTOR),
    route("patients/<int:pk>/compare/plate/", visits_compared.plate, "plate", DOCTOR),
    route("patients/<int:pk>/compare/handout/", visits_compared.handout, "handout", DOCTOR),
    route("photos/<int:pk>/aligned/", visits_compared.picture, "aligned", DOCTOR),
    route("photos/<int:pk>/aligned/<int:like>/", visits_compared.picture, "aligned_like", DOCTOR),
    route("photos/<int:pk>/sketch/", sketches.draw, "sketch", DOCTOR),
    route("photos/<int:pk>/sketch/drawn/", sketches.drawn, "sketch_drawn", DOCTOR),
    route("sketches/<int:pk>/", sketches.saved, "saved_sketch", DOCTOR),
    route("sketches/<int:pk>/picture/", sketches.picture, "sketch_picture", DOCTOR),
    route("sketches/<int:pk>/delete/", sketches.delete, "delete_sketch", DOCTOR),
]
