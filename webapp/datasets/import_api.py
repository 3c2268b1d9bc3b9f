"""Imports of traced discs."""

from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import Role
from webapp.api import DownloadView, GatedView
from webapp.datasets import serializers
from webapp.datasets.api import ListView
from webapp.datasets.importing import confirm_import, discard_import, start_import
from webapp.datasets.models import Import, ImportedFile
from webapp.datasets.showing import shown_files
from webapp.projects.models import Project


class ImportListView(ListView[Project]):
    model = Project
    read_role = Role.ANNOTATOR
    serializer_class = serializers.ImportSerializer
    parser_classes = [MultiPartParser]
    queryset = Import.objects.none()

    def get_queryset(self) -> Any:
        return self.target.imports.select_related("job")

    @extend_schema(request=serializers.ZipSerializer, responses={202: serializer_class})
    def post(self, request: Request, pk: int) -> Response:
        """Upload a zip. Watch its job, read the preview, then confirm it."""
        upload = self.validated(serializers.ZipSerializer)["file"]
        source = start_import(self.target, self.user, upload)
        return Response(self.serializer_class(source).data, status.HTTP_202_ACCEPTED)


class ImportBaseView(GatedView[Import]):
    model = Import
    read_role = Role.ANNOTATOR
    serializer_class: Any = serializers.ImportDetailSerializer


class ImportView(ImportBaseView):
    def get(self, request: Request, pk: int) -> Response:
        return Response(self.serializer_class(self.target).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Discard a zip that has not been confirmed."""
        discard_import(self.target)
        return Response(status=status.HTTP_204_NO_CONTENT)


class ConfirmView(ImportBaseView):
    @extend_schema(
        request=serializers.ImportChoiceSerializer,
        responses={202: serializers.ImportDetailSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        confirm_import(self.target, self.user, **self.validated(serializers.ImportChoiceSerializer))
        return Response(self.serializer_class(self.target).data, status.HTTP_202_ACCEPTED)


class FileListView(ListView[Import], ImportBaseView):
    """Every file of the zip: the preview before confirming, and the report after."""

    serializer_class = serializers.ImportedFileSerializer
    queryset = ImportedFile.objects.none()

    def get_queryset(self) -> Any:
        return shown_files(self.user, self.target)


class SampleView(DownloadView[Import], ImportBaseView):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, index: int) -> FileResponse:
        """The centre of one of `samples`, with its innermost curve marked."""
        if index >= len(self.target.samples):
            raise Http404("There is no such picture.")
        return FileResponse(default_storage.open(self.target.sample_file(index)))
