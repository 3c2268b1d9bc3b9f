"""The bin's page and API."""

from datetime import datetime
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.access import fetch, reachable, require, signed_in
from webapp.accounts.models import Lab, Role, User
from webapp.api import GatedView
from webapp.discs.models import Disc
from webapp.pages import go_back
from webapp.projects.bin import delete_for_good, restore
from webapp.projects.models import Project


def binned(user: User, lab: Lab) -> tuple[QuerySet[Disc], QuerySet[Project]]:
    discs = reachable(user, Disc, binned=True).filter(project__lab=lab)
    projects = reachable(user, Project, binned=True).filter(lab=lab)
    return discs.order_by("-binned_at", "pk"), projects.order_by("-binned_at")


def _restore(lab: Lab, discs: QuerySet[Disc], projects: QuerySet[Project]) -> int:
    if projects.exists():
        require(lab, Role.ADMIN)
    return restore(discs) + restore(projects)


def offer_undo(request: HttpRequest, text: str, lab_id: int, binned_at: datetime) -> None:
    url = f"{reverse('bin-restore', args=[lab_id])}?{urlencode({'at': binned_at.isoformat()})}"
    messages.success(request, text, extra_tags=f"undo:{url}")


@require_safe
def bin_page(request: HttpRequest, pk: int) -> HttpResponse:
    lab = fetch(signed_in(request), Lab, pk)
    discs, projects = binned(signed_in(request), lab)
    page = Paginator(discs.select_related("project", "binned_by"), 100)
    context = {
        "lab": lab,
        "page": page.get_page(request.GET.get("page")),
        "projects": projects.select_related("binned_by"),
    }
    return render(request, "projects/bin.html", context)


class UndoForm(forms.Form):
    at = forms.DateTimeField()


def _chosen(request: HttpRequest, lab: Lab) -> tuple[QuerySet[Disc], QuerySet[Project]]:
    """What was ticked, or what one deletion put there."""
    discs, projects = binned(signed_in(request), lab)
    undo = UndoForm(request.GET)
    if undo.is_valid():
        moment = undo.cleaned_data["at"]
        return discs.filter(binned_at=moment), projects.filter(binned_at=moment)
    disc_ids, project_ids = (
        [pk for pk in request.POST.getlist(name) if pk.isdecimal()] for name in ("disc", "project")
    )
    return discs.filter(pk__in=disc_ids), projects.filter(pk__in=project_ids)


@require_POST
def restore_chosen(request: HttpRequest, pk: int) -> HttpResponse:
    lab = fetch(signed_in(request), Lab, pk, Role.ANNOTATOR)
    count = _restore(lab, *_chosen(request, lab))
    messages.success(request, f"Restored {count:,} item{pluralize(count)}.")
    return go_back(request)


@require_POST
def delete_chosen(request: HttpRequest, pk: int) -> HttpResponse:
    lab = fetch(signed_in(request), Lab, pk, Role.ADMIN)
    delete_for_good(lab.pk, signed_in(request), *_chosen(request, lab))
    return redirect("bin", pk)


class BinChoiceSerializer(serializers.Serializer):
    discs = serializers.ListField(child=serializers.IntegerField(), default=list, max_length=20_000)
    projects = serializers.ListField(
        child=serializers.IntegerField(), default=list, max_length=1000
    )


class BinnedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    binned_at = serializers.DateTimeField()
    binned_by = serializers.IntegerField()


class BinSerializer(serializers.Serializer):
    discs = BinnedSerializer(many=True)
    projects = BinnedSerializer(many=True)


class BinBaseView(GatedView[Lab]):
    model = Lab

    def chosen(self) -> tuple[QuerySet[Disc], QuerySet[Project]]:
        ids = self.validated(BinChoiceSerializer)
        discs, projects = binned(self.user, self.target)
        return discs.filter(pk__in=ids["discs"]), projects.filter(pk__in=ids["projects"])


class BinView(BinBaseView):
    @extend_schema(responses=BinSerializer)
    def get(self, request: Request, pk: int) -> Response:
        fields = list(BinnedSerializer().fields)
        discs, projects = binned(self.user, self.target)
        return Response({"discs": discs.values(*fields), "projects": projects.values(*fields)})


class RestoreView(BinBaseView):
    @extend_schema(request=BinChoiceSerializer, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Take discs, or as an admin projects, out of the bin."""
        _restore(self.target, *self.chosen())
        return Response(status=status.HTTP_204_NO_CONTENT)


class DeleteForGoodView(BinBaseView):
    write_role = Role.ADMIN

    @extend_schema(request=BinChoiceSerializer, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Delete things that lie in the bin, with their revisions and files."""
        delete_for_good(self.target.pk, self.user, *self.chosen())
        return Response(status=status.HTTP_204_NO_CONTENT)
