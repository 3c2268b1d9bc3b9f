"""A person's own account: name, password and API tokens."""

from copy import copy

from django.contrib import messages
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from webapp.accounts.access import signed_in
from webapp.accounts.forms import ChangePasswordForm, ProfileForm, TokenForm
from webapp.accounts.tokens import create_token
from webapp.pages import cleaned, show_once, take_shown_once


@never_cache
def account_page(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = ProfileForm(request.POST or None, instance=copy(user))
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect("account")
    context = {
        "form": form,
        "token_form": TokenForm(prefix="token"),
        "tokens": user.api_tokens.all(),
        "secret": take_shown_once(request),
    }
    return render(request, "accounts/account.html", context)


@require_POST
def make_token(request: HttpRequest) -> HttpResponse:
    name = cleaned(TokenForm(request.POST, prefix="token"))["name"]
    _, secret = create_token(signed_in(request), name)
    show_once(request, "Your new token", secret, "Copy it now: it is not shown again.")
    return redirect("account")


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(signed_in(request).api_tokens, pk=pk).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")


class ChangePasswordView(SuccessMessageMixin, PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "form_page.html"
    success_url = reverse_lazy("account")
    success_message = "Your password is changed."
    extra_context = {"heading": "Change your password", "action": "Change the password"}
