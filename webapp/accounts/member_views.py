"""A lab's members and invitations."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts import labs, links
from webapp.accounts.access import fetch, signed_in
from webapp.accounts.forms import InvitationForm, LabForm, RoleForm
from webapp.accounts.mail import mail_is_set_up
from webapp.accounts.models import Invitation, Lab, Membership, Role
from webapp.pages import cleaned, show_once, take_shown_once


@never_cache
@require_safe
def members_page(request: HttpRequest, pk: int) -> HttpResponse:
    lab = fetch(signed_in(request), Lab, pk)
    context = {
        "lab": lab,
        "memberships": lab.memberships.select_related("user").order_by(Lower("user__username")),
        "invitations": links.open_invitations().filter(lab=lab),
        "invitation_form": InvitationForm(),
        "lab_form": LabForm(initial={"name": lab.name}),
        "roles": list(Role),
        "mail_is_set_up": mail_is_set_up(),
        "secret": take_shown_once(request),
    }
    return render(request, "accounts/members.html", context)


@require_POST
def found_lab(request: HttpRequest) -> HttpResponse:
    labs.require_server_admin(signed_in(request))
    return redirect(labs.found_lab(signed_in(request), cleaned(LabForm(request.POST))["name"]))


@require_POST
def rename_lab(request: HttpRequest, pk: int) -> HttpResponse:
    fetch(signed_in(request), Lab, pk, Role.ADMIN)
    Lab.objects.filter(pk=pk).update(**cleaned(LabForm(request.POST)))
    return redirect("members", pk)


@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    lab = fetch(signed_in(request), Lab, pk, Role.ADMIN)
    made = links.invite(request, lab, **cleaned(InvitationForm(request.POST)))
    way = f"It was mailed to {made.invitation.email}." if made.mailed else "Send it yourself."
    advice = f"{way} It works once, within {links.INVITATION_LASTS.days} days."
    if urlsplit(made.link).hostname in ("localhost", "127.0.0.1", "::1"):
        advice += " This address is reached only from this computer."
    show_once(request, "Invitation link", made.link, advice)
    return redirect("members", pk)


@require_POST
def revoke_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = fetch(signed_in(request), Invitation, pk, Role.ADMIN)
    invitation.delete()
    return redirect("members", invitation.lab_id)


@require_POST
def change_role(request: HttpRequest, pk: int) -> HttpResponse:
    membership = fetch(signed_in(request), Membership, pk, Role.ADMIN)
    labs.change_role(membership, cleaned(RoleForm(request.POST))["role"])
    messages.success(request, f"{membership.user} is now {membership.role}.")
    return redirect("members", membership.lab_id)


@require_POST
def remove_member(request: HttpRequest, pk: int) -> HttpResponse:
    membership = fetch(signed_in(request), Membership, pk)
    labs.remove_member(membership, signed_in(request))
    if membership.user == request.user:
        return redirect("home")
    return redirect("members", membership.lab_id)


@require_POST
def password_link(request: HttpRequest, pk: int) -> HttpResponse:
    membership = fetch(signed_in(request), Membership, pk, Role.ADMIN)
    link = links.password_link_for(request, membership.user)
    advice = "Give it only to them. It works once, within 3 days."
    show_once(request, f"Password link for {membership.user}", link, advice)
    return redirect("members", membership.lab_id)
