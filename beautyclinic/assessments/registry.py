"""The clinic's model versions, and which one is active."""

import hashlib
from collections.abc import Sequence

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction

from beautyclinic import files
from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.assessments.models import Activation, Face, ModelVersion
from beautyclinic.errors import Refused
from scoring import bundle
from scoring.bundle import Bundle, BundleError
from scoring.fingerprint import among

_loaded: dict[str, Bundle] = {}


def register(packed: bundle.Packed, parent: ModelVersion | None = None) -> ModelVersion:
    if known := ModelVersion.objects.filter(sha256=packed.sha256).first():
        try:
            verify(known)
        except BundleError:  # the same bundle again: it was withdrawn and is allowed once more, or was damaged
            known.manifest_file, known.weights_file = (
                files.store("models", packed.manifest),
                files.store("models", packed.weights),
            )
        known.withdrawn = False
        known.save()
        return known

    return ModelVersion.objects.create(
        name=packed.name,
        sha256=packed.sha256,
        manifest_file=files.store("models", packed.manifest),
        weights_file=files.store("models", packed.weights),
        card=packed.card.as_json(),
        parent=parent,
    )


def active() -> ModelVersion:
    newest = Activation.objects.select_related("version").order_by("-pk")
    if activation := newest.first():
        return activation.version
    with transaction.atomic():
        return (newest.first() or Activation.objects.create(version=register(bundle.shipped()))).version


def named(name: str) -> ModelVersion:
    active()
    if version := ModelVersion.objects.filter(name=name).first():
        return version
    raise Refused(f"There is no model named {name}. There are: {', '.join(map(str, ModelVersion.objects.all()))}.")


def load(version: ModelVersion) -> Bundle:
    """Keeps the last one, since a worker uses the same for photo after photo."""
    if version.sha256 not in _loaded:
        _loaded.clear()
        _loaded[version.sha256] = bundle.Packed(_manifest(version), files.read(version.weights_file)).open()
    return _loaded[version.sha256]


def verify(version: ModelVersion) -> None:
    """Raises BundleError. Streams the weights, which can be larger than a web process should be."""
    manifest = _manifest(version)
    with default_storage.open(version.weights_file) as weights:
        bundle.read_manifest(manifest, files.sha256(weights))


def activate(*, actor: User | None, version: ModelVersion) -> None:
    if version.withdrawn:
        raise Refused("This version was fitted on a patient who may no longer be used, so it cannot be activated.")
    verify(version)
    with transaction.atomic():
        if active() != version:
            Activation.objects.create(version=version, by=actor)
            audit.record(actor, f"activated model {version.name}")


def previous() -> ModelVersion | None:
    """What a rollback returns to."""
    earlier = Activation.objects.filter(version__withdrawn=False).exclude(version=active()).order_by("pk").last()
    return earlier.version if earlier else None


def has_seen(loaded: Bundle, faces: Sequence[Face]) -> np.ndarray:
    """For each face: was the model, or its base, fitted on this patient, or on any of these photos of theirs?"""
    keys = np.array([face.patient_key for face in faces])
    fingerprints = np.array([np.frombuffer(face.fingerprint, np.uint8) for face in faces])
    return np.isin(keys, [*keys[among(fingerprints, loaded.seen_photos)], *loaded.seen_patients])


def _manifest(version: ModelVersion) -> bytes:
    if not all(map(default_storage.exists, (version.manifest_file, version.weights_file))):
        raise BundleError("The model bundle is damaged: one of its files is missing.")
    manifest = files.read(version.manifest_file)
    if hashlib.sha256(manifest).hexdigest() != version.sha256:
        raise BundleError("The model bundle is damaged: its manifest does not match its hash.")
    return manifest
