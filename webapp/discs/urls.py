from django.urls import path

from webapp.discs import image_api

urlpatterns = [
    path("api/images/<int:pk>/original", image_api.OriginalView.as_view(), name="api-original"),
    path(
        "api/images/<int:pk>/thumbnail.jpg", image_api.ThumbnailView.as_view(), name="api-thumbnail"
    ),
    path(
        "api/images/<int:pk>/tiles/<int:level>/<int:column>_<int:row>.jpg",
        image_api.TileView.as_view(),
        name="api-tile",
    ),
]
