"""Sketches."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from beautyclinic import files
from beautyclinic.accounts import audit
from beautyclinic.api.resource import Resource
from beautyclinic.api.schema import Key, gives_file
from beautyclinic.patients.messages import Did
from beautyclinic.patients.models import Photo
from beautyclinic.presenting import sketching
from beautyclinic.presenting.models import Sketch


class SketchSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    photo = Key(source="face.photo_id")
    moves = serializers.DictField(
        child=serializers.FloatField(),
        help_text="Millimetres for chin, jaw, lips and nose. Positive is the patient's left, or in profile forward",
    )
    at = serializers.DateTimeField(read_only=True)


class SketchQuery(serializers.Serializer):
    photo = Key(required=False, source="face__photo")
    patient = Key(required=False, source="face__photo__visit__patient")


class Sketches(Resource):
    """Illustrations, not predictions. They are never scored, rated or trained on."""

    role = "doctor"
    queryset, serializer_class = Sketch.objects.of_own_face(), SketchSerializer

    @extend_schema(parameters=[SketchQuery])
    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(self.get_queryset().filter(**self.asked(SketchQuery)))
        audit.record_view(self.actor, Did.VIEWED_RECORD(), (one.face.photo.visit.patient_id for one in page))
        return self.get_paginated_response(SketchSerializer(page, many=True).data)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(SketchSerializer(self._viewed()).data)

    def create(self, request: Request) -> Response:
        sent = self.sent(SketchSerializer)
        photo = get_object_or_404(Photo, pk=sent["face"]["photo_id"])
        return Response(
            SketchSerializer(sketching.save_sketch(actor=self.actor, photo=photo, moves=sent["moves"])).data, 201
        )

    def destroy(self, request: Request, pk: str) -> Response:
        sketching.delete_sketch(actor=self.actor, sketch=self.get_object())
        return Response(status=204)

    @gives_file("image/jpeg")
    @action(detail=True)
    def picture(self, request: Request, pk: str) -> HttpResponse:
        return HttpResponse(files.read(self._viewed().picture), "image/jpeg")

    def _viewed(self) -> Sketch:
        sketching.record_view(self.actor, sketch := self.get_object())
        return sketch
