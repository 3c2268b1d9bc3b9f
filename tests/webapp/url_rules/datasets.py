from django.core.files.base import ContentFile
from django.utils import timezone

from tests.webapp.url_rules import ADMIN, ANNOTATOR, VIEWER, Rule, thing
from webapp.datasets.freezing import freeze
from webapp.datasets.models import Dataset, Export, Import, ImportStage
from webapp.storage import put


@thing
def dataset(world, user, **fields):
    return Dataset.objects.create(
        lab=world.lab, name="Pines", include_detected=True, created_by=world.admin, **fields
    )


@thing
def binned_dataset(world, user):
    return dataset(world, user, binned_at=timezone.now(), binned_by=world.admin)


@thing
def dataset_version(world, user):
    return freeze(dataset(world, user), world.admin)


@thing
def dataset_export(world, user):
    version = dataset_version(world, user)
    export = Export.objects.create(version=version, layout="labelme", size_bytes=5)
    put(export.zip_file, ContentFile(b"Pines"))
    return export


@thing
def zip_import(world, user):
    source = Import.objects.create(
        project=world.project, uploaded_by=world.admin, stage=ImportStage.PREVIEW, samples=["A"]
    )
    put(source.sample_file(0), ContentFile(b"Pines"))
    return source


RULES = {
    "datasets": Rule("lab", get=VIEWER),
    "dataset-new": Rule("lab", get=ADMIN, post=ADMIN),
    "dataset": Rule("dataset", get=VIEWER),
    "dataset-edit": Rule("dataset", get=ADMIN, post=ADMIN),
    "dataset-freeze": Rule("dataset", post=ADMIN),
    "dataset-delete": Rule("dataset", post=ADMIN),
    "dataset-restore": Rule("binned_dataset", post=ADMIN),
    "dataset-erase": Rule("binned_dataset", post=ADMIN),
    "dataset-version": Rule("dataset_version", get=VIEWER),
    "dataset-export": Rule("dataset_version", post=ADMIN),
    "imports": Rule("project", get=ANNOTATOR),
    "import": Rule("zip_import", get=ANNOTATOR),
    "import-confirm": Rule("zip_import", post=ANNOTATOR),
    "import-discard": Rule("zip_import", post=ANNOTATOR),
    "api-datasets": Rule("lab", get=VIEWER, post=ADMIN),
    "api-binned-datasets": Rule("lab", get=VIEWER),
    "api-dataset": Rule("dataset", get=VIEWER, patch=ADMIN, delete=ADMIN),
    "api-dataset-outlook": Rule("dataset", get=VIEWER),
    "api-dataset-restore": Rule("binned_dataset", post=ADMIN),
    "api-dataset-erase": Rule("binned_dataset", post=ADMIN),
    "api-dataset-versions": Rule("dataset", get=VIEWER, post=ADMIN),
    "api-dataset-version": Rule("dataset_version", get=VIEWER),
    "api-dataset-discs": Rule("dataset_version", get=VIEWER),
    "api-dataset-exports": Rule("dataset_version", get=VIEWER, post=ADMIN),
    "api-dataset-export": Rule("dataset_export", get=VIEWER),
    "api-dataset-zip": Rule("dataset_export", get=VIEWER),
    "api-imports": Rule("project", get=ANNOTATOR, post=ANNOTATOR),
    "api-import": Rule("zip_import", get=ANNOTATOR, delete=ANNOTATOR),
    "api-import-confirm": Rule("zip_import", post=ANNOTATOR),
    "api-import-files": Rule("zip_import", get=ANNOTATOR),
    "api-import-sample": Rule("zip_import", 0, get=ANNOTATOR),
}
