"""The pages of datasets and their versions."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from rings.formats.datasets.listing import LAYOUTS
from webapp.accounts.access import fetch, reachable, signed_in
from webapp.accounts.models import Lab, Role
from webapp.datasets.datasheet import SPLIT_RULE, TALLIES
from webapp.datasets.deleting import bin_dataset, erase_dataset, restore_dataset
from webapp.datasets.exporting import request_export
from webapp.datasets.forms import DatasetForm, LayoutForm
from webapp.datasets.freezing import freeze
from webapp.datasets.models import Basis, Dataset, DatasetVersion, Part
from webapp.datasets.selection import outlook
from webapp.datasets.showing import shown_items, shown_summary
from webapp.pages import cleaned

LAYOUT_HINTS = {
    "labelme": "The original photos with everything about their rings. Imports again unchanged.",
    "urudendro": "PNG images, Labelme files and a table of piths.",
    "deepcstrd": "A folder for each part, with the discs on white.",
    "inbd": "Label images. They hold up to 126 years, and no flags.",
}


@require_safe
def dataset_list(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    lab = fetch(user, Lab, pk)
    latest = DatasetVersion.objects.filter(dataset=OuterRef("pk"))
    datasets = reachable(user, Dataset).filter(lab=lab)
    datasets = datasets.annotate(
        number=Subquery(latest.values("number")[:1]), summary=Subquery(latest.values("summary")[:1])
    )
    return render(request, "datasets/list.html", {"lab": lab, "datasets": datasets})


@require_http_methods(["GET", "POST"])
def new_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    return _rule_page(request, Dataset(lab=fetch(user, Lab, pk, Role.ADMIN), created_by=user))


@require_http_methods(["GET", "POST"])
def edit_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    return _rule_page(request, fetch(signed_in(request), Dataset, pk, Role.ADMIN))


def _rule_page(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = DatasetForm(request.POST if request.method == "POST" else None, instance=dataset)
    if form.is_valid():
        return redirect(form.save())
    return render(request, "datasets/rule.html", {"dataset": dataset, "form": form})


@require_safe
def dataset_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    dataset = fetch(user, Dataset, pk)
    ahead = outlook(user, dataset)
    context = {
        "dataset": dataset,
        "outlook": ahead,
        "bases": [
            (basis.label, count, basis in dataset.bases)
            for basis in Basis
            if (count := (ahead.included | ahead.left_out).get(basis))
        ],
        "projects": dataset.lab.projects.filter(pk__in=dataset.projects),
        "versions": dataset.versions.all(),
    }
    return render(request, "datasets/dataset.html", context)


@require_POST
def freeze_version(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    return redirect(freeze(fetch(user, Dataset, pk, Role.ADMIN), user))


@require_POST
def delete_dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(signed_in(request), Dataset, pk, Role.ADMIN)
    bin_dataset(dataset, signed_in(request))
    undo = f"undo:{reverse('dataset-restore', args=[pk])}"
    messages.success(request, f"Moved {dataset} to the bin.", extra_tags=undo)
    return redirect("datasets", dataset.lab_id)


@require_POST
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(signed_in(request), Dataset, pk, Role.ADMIN, binned=True)
    restore_dataset(dataset)
    return redirect(dataset)


@require_POST
def erase(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(signed_in(request), Dataset, pk, Role.ADMIN, binned=True)
    erase_dataset(dataset)
    return redirect("bin", dataset.lab_id)


@require_safe
def version_page(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    version = fetch(user, DatasetVersion, pk)
    summary = shown_summary(user, version)
    exports = {each.layout: each for each in version.exports.select_related("job")}
    context = {
        "dataset": version.dataset,
        "version": version,
        "summary": summary,
        "parts": [(Part(each["part"]).label, each) for each in summary["parts"]],
        "split_rule": SPLIT_RULE,
        "tallies": [(heading, summary[key]) for key, heading in TALLIES.items()],
        "layouts": [
            (layout, label, LAYOUT_HINTS[layout], exports.get(layout))
            for layout, label in LAYOUTS.items()
        ],
        "page": Paginator(shown_items(version), 100).get_page(request.GET.get("page")),
    }
    return render(request, "datasets/version.html", context)


@require_POST
def export_version(request: HttpRequest, pk: int) -> HttpResponse:
    version = fetch(signed_in(request), DatasetVersion, pk, Role.ADMIN)
    request_export(version, cleaned(LayoutForm(request.POST))["layout"], signed_in(request))
    return redirect(version)
