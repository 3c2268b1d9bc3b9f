"""A lab's projects."""

from django import forms
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.accounts.access import fetch, reachable, require, signed_in
from webapp.accounts.models import Lab, Role
from webapp.discs.models import ReviewState
from webapp.projects.models import Project


class NewProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "description"]
        labels = {"description": "Description (optional)"}
        widgets = {"description": forms.Textarea({"rows": 3})}


def with_counts(projects: QuerySet[Project]) -> QuerySet[Project]:
    kept = Q(discs__binned_at=None)
    return projects.annotate(
        disc_count=Count("discs", filter=kept),
        approved_count=Count("discs", filter=kept & Q(discs__review_state=ReviewState.APPROVED)),
    ).order_by(*Project._meta.ordering or [])


def home(request: HttpRequest) -> HttpResponse:
    labs = reachable(signed_in(request), Lab)
    if len(labs) == 1:
        return redirect(labs[0])
    return render(request, "projects/labs.html", {"labs": labs})


def lab_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    lab = fetch(user, Lab, pk)
    form = NewProjectForm(request.POST or None, instance=Project(lab=lab, created_by=user))
    if request.method == "POST":
        require(lab, Role.ANNOTATOR)
        if form.is_valid():
            return redirect(form.save())
    projects = with_counts(reachable(user, Project).filter(lab=lab))
    return render(request, "projects/lab.html", {"lab": lab, "projects": projects, "form": form})
