"""The pages that bring traced discs into a project."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.access import fetch, signed_in
from webapp.accounts.models import Role
from webapp.datasets.forms import ImportChoiceForm
from webapp.datasets.importing import confirm_import, discard_import, tally
from webapp.datasets.models import Import
from webapp.datasets.showing import shown_files
from webapp.pages import cleaned
from webapp.projects.models import Project


@require_safe
def import_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(signed_in(request), Project, pk, Role.ANNOTATOR)
    imports = Paginator(project.imports.select_related("job", "uploaded_by"), 100)
    context = {"project": project, "page": imports.get_page(request.GET.get("page"))}
    return render(request, "datasets/imports.html", context)


@require_safe
def import_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    source = fetch(user, Import, pk, Role.ANNOTATOR)
    counts = tally(source)
    initial = {
        "innermost": source.innermost or counts.suggested_innermost,
        "keep_split": source.keep_split or (counts.whole_split and not counts.imported),
        "credit": source.credit,
    }
    context = {
        "project": source.project,
        "source": source,
        "counts": counts,
        "form": ImportChoiceForm(initial=initial),
        "page": Paginator(shown_files(user, source), 100).get_page(request.GET.get("page")),
    }
    return render(request, "datasets/import.html", context)


@require_POST
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    source = fetch(signed_in(request), Import, pk, Role.ANNOTATOR)
    confirm_import(source, signed_in(request), **cleaned(ImportChoiceForm(request.POST)))
    return redirect(source)


@require_POST
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    source = fetch(signed_in(request), Import, pk, Role.ANNOTATOR)
    discard_import(source)
    return redirect("imports", source.project_id)
