from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp.accounts import sign_in_views

urlpatterns = [
    path("welcome/", sign_in_views.first_account, name="first-account"),
    path("sign-in/", sign_in_views.SignInView.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
]
