from django.urls import path

from webapp.jobs import api

urlpatterns = [
    path("api/jobs/<int:pk>/", api.JobView.as_view(), name="api-job"),
    path("api/jobs/<int:pk>/retry/", api.RetryView.as_view(), name="api-job-retry"),
    path("api/jobs/<int:pk>/cancel/", api.CancelView.as_view(), name="api-job-cancel"),
]
