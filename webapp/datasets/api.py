"""Datasets, their versions and exports."""

from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from rings.formats.datasets.names import file_stem
from webapp.accounts.access import reachable
from webapp.accounts.models import Lab, Role
from webapp.api import DownloadView, GatedView, Owned
from webapp.datasets import serializers
from webapp.datasets.deleting import bin_dataset, erase_dataset, restore_dataset
from webapp.datasets.exporting import request_export
from webapp.datasets.freezing import freeze
from webapp.datasets.models import Dataset, DatasetItem, DatasetVersion, Export
from webapp.datasets.selection import outlook
from webapp.datasets.showing import require_all_visible, shown_items, shown_summary


class AdminView(GatedView[Owned]):
    write_role = Role.ADMIN


class ListView(ListModelMixin, GatedView[Owned]):
    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)


class DatasetListView(ListView[Lab], AdminView[Lab]):
    model = Lab
    serializer_class = serializers.DatasetSerializer
    queryset = Dataset.objects.none()
    lists_binned = False

    def get_queryset(self) -> Any:
        return reachable(self.user, Dataset, binned=self.lists_binned).filter(lab=self.target)

    def post(self, request: Request, pk: int) -> Response:
        """Make a dataset: a rule for choosing discs. An empty list means all."""
        body = self.serializer_class(data=request.data, context={"lab_id": pk})
        body.is_valid(raise_exception=True)
        body.save(lab=self.target, created_by=self.user)
        return Response(body.data, status.HTTP_201_CREATED)


class BinnedDatasetListView(DatasetListView):
    lists_binned = True
    http_method_names = ["get", "head", "options"]


class DatasetView(AdminView[Dataset]):
    model = Dataset
    serializer_class = serializers.DatasetSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(self.serializer_class(self.target).data)

    def patch(self, request: Request, pk: int) -> Response:
        """Change the rule for later versions. Frozen ones stay as they are."""
        context = {"lab_id": self.target.lab_id}
        body = self.serializer_class(self.target, request.data, partial=True, context=context)
        body.is_valid(raise_exception=True)
        body.save()
        return Response(body.data)

    def delete(self, request: Request, pk: int) -> Response:
        """Move it to the bin."""
        bin_dataset(self.target, self.user)
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema_view(post=extend_schema(request=None, responses={204: None}))
class RestoreView(AdminView[Dataset]):
    model = Dataset
    binned = True

    def post(self, request: Request, pk: int) -> Response:
        restore_dataset(self.target)
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema_view(post=extend_schema(request=None, responses={204: None}))
class EraseView(AdminView[Dataset]):
    model = Dataset
    binned = True

    def post(self, request: Request, pk: int) -> Response:
        """Delete a dataset that lies in the bin, with its versions and exports, for good."""
        erase_dataset(self.target)
        return Response(status=status.HTTP_204_NO_CONTENT)


class OutlookView(GatedView[Dataset]):
    model = Dataset
    serializer_class = serializers.OutlookSerializer

    def get(self, request: Request, pk: int) -> Response:
        """What a version frozen now would hold."""
        return Response(self.serializer_class(outlook(self.user, self.target)).data)


class VersionListView(ListView[Dataset], AdminView[Dataset]):
    model = Dataset
    serializer_class = serializers.VersionSerializer
    queryset = DatasetVersion.objects.none()

    def get_queryset(self) -> Any:
        return self.target.versions.defer("summary")

    @extend_schema(request=None, responses={201: serializers.DatasheetSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Freeze the next version."""
        version = freeze(self.target, self.user)
        return Response(serializers.DatasheetSerializer(version).data, status.HTTP_201_CREATED)


class VersionView(GatedView[DatasetVersion]):
    model = DatasetVersion
    serializer_class = serializers.DatasheetSerializer

    def get(self, request: Request, pk: int) -> Response:
        summary = shown_summary(self.user, self.target)
        return Response(self.serializer_class(self.target).data | {"summary": summary})


class ItemListView(ListView[DatasetVersion]):
    model = DatasetVersion
    serializer_class = serializers.ItemSerializer
    queryset = DatasetItem.objects.none()

    def get_queryset(self) -> Any:
        return shown_items(self.target)


class ExportListView(ListView[DatasetVersion], AdminView[DatasetVersion]):
    model = DatasetVersion
    serializer_class = serializers.ExportSerializer
    queryset = Export.objects.none()

    def get_queryset(self) -> Any:
        return self.target.exports.select_related("job")

    @extend_schema(request=serializers.LayoutSerializer, responses={202: serializer_class})
    def post(self, request: Request, pk: int) -> Response:
        """Have a worker make the zip. Watch its job, then fetch `download`."""
        layout = self.validated(serializers.LayoutSerializer)["layout"]
        export = request_export(self.target, layout, self.user)
        return Response(self.serializer_class(export).data, status.HTTP_202_ACCEPTED)


class ExportView(AdminView[Export]):
    model = Export
    serializer_class = serializers.ExportSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(self.serializer_class(self.target).data)


class ZipView(DownloadView[Export]):
    model = Export

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> FileResponse:
        export, version = self.target, self.target.version
        if export.size_bytes is None:
            raise Http404("The export is not ready.")
        require_all_visible(self.user, version)
        name = f"{file_stem(version.name)} v{version.number} {export.layout}.zip"
        return FileResponse(
            default_storage.open(export.zip_file), as_attachment=True, filename=name
        )
