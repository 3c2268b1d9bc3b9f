from django.urls import path

from webapp.projects import views

urlpatterns = [
    path("", views.home, name="home"),
    path("labs/<int:pk>/", views.lab_page, name="lab"),
]
