"""Datasets, exports and imports in the API."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.reverse import reverse

from rings.formats.datasets.listing import LAYOUTS
from webapp.datasets.importing import tally
from webapp.datasets.models import (
    Dataset,
    DatasetItem,
    DatasetVersion,
    Export,
    Import,
    ImportedFile,
    Innermost,
)
from webapp.jobs.api import JobSerializer
from webapp.projects.models import Project

RULE_FIELDS = [
    *("name", "description", "projects", "sites", "species"),
    *("include_imported", "include_unreviewed", "include_detected"),
]


def _names() -> serializers.ListField:
    text = serializers.CharField(max_length=120, allow_blank=True)
    return serializers.ListField(child=text, max_length=5000, required=False)


class DatasetSerializer(serializers.ModelSerializer):
    projects = serializers.ListField(child=serializers.IntegerField(), required=False)
    sites = _names()
    species = _names()

    class Meta:
        model = Dataset
        fields = ["id", "lab", *RULE_FIELDS, "created_at"]
        read_only_fields = ["lab", "created_at"]

    def validate_projects(self, ids: list[int]) -> list[int]:
        known = Project.objects.filter(lab=self.context["lab_id"]).values_list("pk", flat=True)
        if unknown := set(ids) - set(known):
            raise serializers.ValidationError(f"The lab has no project {min(unknown)}.")
        return ids


class OutlookSerializer(serializers.Serializer):
    discs = serializers.IntegerField()
    trees = serializers.IntegerField()
    discs_without_tree = serializers.IntegerField(help_text="Each counts as one tree.")
    included = serializers.DictField(child=serializers.IntegerField(), help_text="By basis.")
    left_out = serializers.DictField(child=serializers.IntegerField(), help_text="By basis.")


class VersionSerializer(serializers.ModelSerializer):
    class Meta:
        model = DatasetVersion
        fields = ["id", "dataset", "number", "name", "content_hash", "frozen_by", "frozen_at"]


class DatasheetSerializer(VersionSerializer):
    class Meta(VersionSerializer.Meta):
        fields = [*VersionSerializer.Meta.fields, "summary"]


class ItemSerializer(serializers.ModelSerializer):
    disc = serializers.IntegerField(allow_null=True, help_text="Null while it is in the bin.")

    class Meta:
        model = DatasetItem
        exclude = ["version"]


class LayoutSerializer(serializers.Serializer):
    layout = serializers.ChoiceField(list(LAYOUTS.items()), default="labelme")


class ExportSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    download = serializers.SerializerMethodField()

    class Meta:
        model = Export
        fields = ["id", "version", "layout", "job", "size_bytes", "left_out", "download"]

    def get_download(self, export: Export) -> str | None:
        return reverse("api-dataset-zip", [export.pk]) if export.size_bytes else None


class ZipSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A zip of images and their ring files.")


class ImportChoiceSerializer(serializers.Serializer):
    innermost = serializers.ChoiceField(
        Innermost.choices, required=False, help_text="Needed if any disc is undecided."
    )
    keep_split = serializers.BooleanField(default=False)
    credit = serializers.CharField(max_length=200, allow_blank=True, default="")


class TallySerializer(serializers.Serializer):
    ready = serializers.IntegerField()
    imported = serializers.IntegerField()
    skipped = serializers.IntegerField()
    undecided = serializers.IntegerField(help_text="Their files do not name the innermost curve.")
    suggested_innermost = serializers.CharField()
    parts = serializers.DictField(child=serializers.IntegerField())


class ImportSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    layout = serializers.CharField(help_text="Empty until the zip has been checked.")

    class Meta:
        model = Import
        fields = ["id", "project", "file_name", "stage", "layout", "job", "created_at"]


class ImportDetailSerializer(ImportSerializer):
    counts = serializers.SerializerMethodField()

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "samples", "counts"]

    @extend_schema_field(TallySerializer)
    def get_counts(self, source: Import) -> Any:
        return TallySerializer(tally(source)).data


class ImportedFileSerializer(serializers.ModelSerializer):
    disc = serializers.IntegerField(allow_null=True)
    curves = serializers.IntegerField(source="shown_curves", allow_null=True)

    class Meta:
        model = ImportedFile
        fields = ["file", "outcome", "remarks", "curves", "innermost", "part", "disc"]
