from tests.webapp.url_rules import ANNOTATOR, REVIEWER, SIGNED_IN, VIEWER, Rule, thing
from webapp.reviews.models import Comment


@thing
def comment(world, user):
    return Comment.objects.create(disc=world.disc, author=world.reviewer, text="A crack?")


_RULES = {
    "queue": Rule(get=SIGNED_IN),
    "confirm": Rule(post=SIGNED_IN),
    "mail": Rule(post=SIGNED_IN),
    "assign": Rule("project", post=ANNOTATOR),
    "submit": Rule("project", post=ANNOTATOR),
    "blind": Rule("project", post=REVIEWER),
    "agreement": Rule("project", get=VIEWER),
    "history": Rule("disc", get=VIEWER),
    "compare": Rule("disc", get=VIEWER),
    "merge": Rule("disc", get=VIEWER),
    "restore": Rule("revision", post=ANNOTATOR),
    "api-queue": Rule(get=SIGNED_IN),
    "api-confirm": Rule(post=SIGNED_IN),
    "api-notices": Rule(get=SIGNED_IN, post=SIGNED_IN),
    "api-mail": Rule(put=SIGNED_IN),
    "api-status": Rule("disc", get=VIEWER),
    "api-differences": Rule("disc", get=VIEWER),
    "api-assign": Rule("disc", post=ANNOTATOR),
    "api-submit": Rule("disc", post=ANNOTATOR),
    "api-withdraw": Rule("disc", post=ANNOTATOR),
    "api-accept": Rule("disc", post=ANNOTATOR),
    "api-reject": Rule("disc", post=ANNOTATOR),
    "api-request": Rule("disc", post=ANNOTATOR),
    "api-bulk-assign": Rule("project", post=ANNOTATOR),
    "api-bulk-submit": Rule("project", post=ANNOTATOR),
    "api-comments": Rule("disc", get=VIEWER, post=ANNOTATOR),
    "api-comment": Rule("comment", patch=ANNOTATOR),
    "api-replies": Rule("comment", post=ANNOTATOR),
    "api-blind": Rule("project", get=VIEWER, post=REVIEWER),
    "api-hand-in": Rule("disc", post=ANNOTATOR),
    "api-end-blind": Rule("disc", post=REVIEWER),
    "api-merge": Rule("disc", post=ANNOTATOR),
    "api-history": Rule("disc", get=VIEWER),
    "api-compare": Rule("revision", "revision", get=VIEWER),
    "api-restore": Rule("revision", post=ANNOTATOR),
}
RULES = {f"reviews:{name}": rule for name, rule in _RULES.items()}
