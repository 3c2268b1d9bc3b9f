from django.urls import path

from webapp.projects import api, bin_views, views

urlpatterns = [
    path("", views.home, name="home"),
    path("labs/", views.labs_page, name="labs"),
    path("labs/<int:pk>/", views.lab_page, name="lab"),
    path("labs/<int:pk>/bin/", bin_views.bin_page, name="bin"),
    path("labs/<int:pk>/bin/restore/", bin_views.restore_chosen, name="bin-restore"),
    path("labs/<int:pk>/bin/delete/", bin_views.delete_chosen, name="bin-delete"),
    path("projects/<int:pk>/dashboard/", views.dashboard_page, name="dashboard"),
    path("projects/<int:pk>/settings/", views.settings_page, name="project-settings"),
    path("projects/<int:pk>/delete/", views.bin_project, name="project-delete"),
    path("api/labs/<int:pk>/projects/", api.NewProjectView.as_view(), name="api-new-project"),
    path("api/labs/<int:pk>/bin/", bin_views.BinView.as_view(), name="api-bin"),
    path("api/labs/<int:pk>/bin/restore/", bin_views.RestoreView.as_view(), name="api-bin-restore"),
    path(
        "api/labs/<int:pk>/bin/delete/",
        bin_views.DeleteForGoodView.as_view(),
        name="api-bin-delete",
    ),
    path("api/projects/", api.ProjectsView.as_view(), name="api-projects"),
    path("api/projects/<int:pk>/", api.ProjectView.as_view(), name="api-project"),
    path("api/projects/<int:pk>/dashboard/", api.DashboardView.as_view(), name="api-dashboard"),
    path("api/projects/<int:pk>/activity/", api.ActivityView.as_view(), name="api-activity"),
]
