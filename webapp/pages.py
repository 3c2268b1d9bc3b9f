"""What all page views share."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from rings.errors import RingsError
from webapp.errors import RefusedError


def go_back(request: HttpRequest) -> HttpResponse:
    """To the page that the form was on, with its filter and page number."""
    url = request.headers.get("Referer", "")
    return redirect(url if url_has_allowed_host_and_scheme(url, request.get_host()) else "home")


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The values of a form too small to be shown again with its errors."""
    if form.is_valid():
        return form.cleaned_data
    name, errors = next(iter(form.errors.items()))
    raise RefusedError(f"{form[name].label}: {errors[0]}" if name in form.fields else errors[0])


def show_once(request: HttpRequest, label: str, value: str, advice: str) -> None:
    """Keep a secret for the page after a redirect, so that reloading does not make another."""
    request.session["shown_once"] = {"label": label, "value": value, "advice": advice}


def take_shown_once(request: HttpRequest) -> dict[str, str] | None:
    """For templates/parts/secret.html."""
    return request.session.pop("shown_once", None)


class RefusalMiddleware(MiddlewareMixin):
    """Shows the message of a `RingsError` that a page's view raised."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, RingsError):
            return None
        if request.method == "POST":
            messages.error(request, str(error))
            return go_back(request)
        context = {"heading": "That cannot be shown", "text": str(error)}
        return render(request, "message_page.html", context, status=400)
