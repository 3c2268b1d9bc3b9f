"""Getting in: the first account, and signing in."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.accounts.forms import FirstAccountForm, SignInForm
from webapp.accounts.labs import found_lab
from webapp.accounts.models import User

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignInView(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"
    extra_context = {"heading": "Sign in", "action": "Sign in"}

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not User.objects.exists():
            return redirect("first-account")
        return super().get(request, *args, **kwargs)


@login_not_required
@transaction.atomic
def first_account(request: HttpRequest) -> HttpResponse:
    if User.objects.exists():
        return redirect("sign-in")
    form = FirstAccountForm(request.POST or None, instance=User(is_superuser=True))
    if form.is_valid():
        user = form.save()
        lab = found_lab(user, form.cleaned_data["lab_name"])
        login(request, user, PASSWORD_BACKEND)
        return redirect(lab)
    context = {
        "heading": "Welcome to Latewood",
        "introduction": "Create the first account. It runs this server and invites the others.",
        "action": "Create the account",
        "form": form,
    }
    return render(request, "form_page.html", context)
