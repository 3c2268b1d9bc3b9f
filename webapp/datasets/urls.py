from django.urls import path
from rest_framework.views import APIView

from webapp.datasets import api, import_api, import_views, views

urlpatterns = [
    path("labs/<int:pk>/datasets/", views.dataset_list, name="datasets"),
    path("labs/<int:pk>/datasets/new/", views.new_dataset, name="dataset-new"),
    path("datasets/<int:pk>/", views.dataset_page, name="dataset"),
    path("datasets/<int:pk>/edit/", views.edit_dataset, name="dataset-edit"),
    path("datasets/<int:pk>/freeze/", views.freeze_version, name="dataset-freeze"),
    path("datasets/<int:pk>/delete/", views.delete_dataset, name="dataset-delete"),
    path("datasets/<int:pk>/restore/", views.restore, name="dataset-restore"),
    path("datasets/<int:pk>/erase/", views.erase, name="dataset-erase"),
    path("dataset-versions/<int:pk>/", views.version_page, name="dataset-version"),
    path("dataset-versions/<int:pk>/export/", views.export_version, name="dataset-export"),
    path("projects/<int:pk>/imports/", import_views.import_list, name="imports"),
    path("imports/<int:pk>/", import_views.import_page, name="import"),
    path("imports/<int:pk>/confirm/", import_views.confirm, name="import-confirm"),
    path("imports/<int:pk>/discard/", import_views.discard, name="import-discard"),
]

_API: list[tuple[str, type[APIView], str]] = [
    ("labs/<int:pk>/datasets/", api.DatasetListView, "datasets"),
    ("labs/<int:pk>/bin/datasets/", api.BinnedDatasetListView, "binned-datasets"),
    ("datasets/<int:pk>/", api.DatasetView, "dataset"),
    ("datasets/<int:pk>/outlook/", api.OutlookView, "dataset-outlook"),
    ("datasets/<int:pk>/restore/", api.RestoreView, "dataset-restore"),
    ("datasets/<int:pk>/erase/", api.EraseView, "dataset-erase"),
    ("datasets/<int:pk>/versions/", api.VersionListView, "dataset-versions"),
    ("dataset-versions/<int:pk>/", api.VersionView, "dataset-version"),
    ("dataset-versions/<int:pk>/discs/", api.ItemListView, "dataset-discs"),
    ("dataset-versions/<int:pk>/exports/", api.ExportListView, "dataset-exports"),
    ("dataset-exports/<int:pk>/", api.ExportView, "dataset-export"),
    ("dataset-exports/<int:pk>/zip/", api.ZipView, "dataset-zip"),
    ("projects/<int:pk>/imports/", import_api.ImportListView, "imports"),
    ("imports/<int:pk>/", import_api.ImportView, "import"),
    ("imports/<int:pk>/confirm/", import_api.ConfirmView, "import-confirm"),
    ("imports/<int:pk>/files/", import_api.FileListView, "import-files"),
    ("imports/<int:pk>/samples/<int:index>.jpg", import_api.SampleView, "import-sample"),
]
urlpatterns += [
    path(f"api/{route}", view.as_view(), name=f"api-{name}") for route, view, name in _API
]
