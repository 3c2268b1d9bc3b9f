from django.utils import timezone

from tests.fixtures.web import add_member
from tests.webapp.url_rules import ADMIN, ANYONE, SERVER_ADMIN, SIGNED_IN, VIEWER, Rule, thing
from webapp.accounts.links import INVITATION_LASTS
from webapp.accounts.models import digest_of
from webapp.accounts.tokens import create_token


@thing
def lab(world, user):
    return world.lab


@thing
def member(world, user):
    return add_member(world.lab, "colleague", VIEWER).memberships.get()


@thing
def invitation(world, user):
    expires_at = timezone.now() + INVITATION_LASTS
    return world.lab.invitations.create(
        digest=digest_of("secret"), invited_by=world.admin, expires_at=expires_at
    )


@thing
def invitation_secret(world, user):
    invitation(world, user)
    return "secret"


@thing
def own_token(world, user):
    return create_token(user or world.admin, "script")[0]


RULES = {
    "first-account": Rule(get=ANYONE, post=ANYONE),
    "sign-in": Rule(get=ANYONE, post=ANYONE, put=ANYONE),
    "sign-out": Rule(post=SIGNED_IN),
    "join": Rule("invitation_secret", get=ANYONE, post=ANYONE),
    "password-forgot": Rule(get=ANYONE, post=ANYONE),
    "password-reset": Rule("MQ", "expired", get=ANYONE, post=ANYONE),
    "account": Rule(get=SIGNED_IN, post=SIGNED_IN),
    "password-change": Rule(get=SIGNED_IN, post=SIGNED_IN),
    "token-new": Rule(post=SIGNED_IN),
    "token-revoke": Rule("own_token", post=SIGNED_IN),
    "lab-new": Rule(post=SERVER_ADMIN),
    "lab-rename": Rule("lab", post=ADMIN),
    "members": Rule("lab", get=VIEWER),
    "invite": Rule("lab", post=ADMIN),
    "invitation-revoke": Rule("invitation", post=ADMIN),
    "member-role": Rule("member", post=ADMIN),
    "member-remove": Rule("member", post=ADMIN),
    "member-password": Rule("member", post=ADMIN),
    "api-docs": Rule(get=SIGNED_IN),
    "api-schema": Rule(get=SIGNED_IN),
    "api-me": Rule(get=SIGNED_IN),
    "api-tokens": Rule(get=SIGNED_IN, post=SIGNED_IN),
    "api-token": Rule("own_token", delete=SIGNED_IN),
    "api-labs": Rule(get=SIGNED_IN, post=SERVER_ADMIN),
    "api-lab": Rule("lab", get=VIEWER, patch=ADMIN),
    "api-members": Rule("lab", get=VIEWER),
    "api-invitations": Rule("lab", get=ADMIN, post=ADMIN),
    "api-invitation": Rule("invitation", delete=ADMIN),
    "api-member": Rule("member", put=ADMIN, delete=ADMIN),
    "api-password-link": Rule("member", post=ADMIN),
}
