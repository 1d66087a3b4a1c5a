from beautyclinic.assessments.features import picture_of
from beautyclinic.assessments.models import Face
from beautyclinic.jobs.runner import Claim
from beautyclinic.measuring.models import Landmarks
from scoring.landmarks.locator import in_use, locator


def find_landmarks(claim: Claim) -> None:
    face = Face.objects.select_related("photo").filter(pk=claim.key, landmarks=None).first()
    if face is None:
        return
    picture = picture_of(face.photo)
    points = locator().locate(picture.pixels, face.geometry)
    with claim.saving():
        Landmarks.objects.create(
            face=face,
            points=points,
            network=in_use().sha256,
            errors=locator().layout.about["measurement_errors"],
            focal_length=picture.focal_length,
        )
