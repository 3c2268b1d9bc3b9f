from tests.webapp.url_rules import ADMIN, ANNOTATOR, SIGNED_IN, VIEWER, Rule, thing


@thing
def project(world, user):
    return world.project


RULES = {
    "home": Rule(get=SIGNED_IN),
    "labs": Rule(get=SIGNED_IN),
    "lab": Rule("lab", get=VIEWER, post=ANNOTATOR),
    "bin": Rule("lab", get=VIEWER),
    "bin-restore": Rule("lab", post=ANNOTATOR),
    "bin-delete": Rule("lab", post=ADMIN),
    "dashboard": Rule("project", get=VIEWER),
    "project-settings": Rule("project", get=ADMIN, post=ADMIN),
    "project-delete": Rule("project", post=ADMIN),
    "api-new-project": Rule("lab", post=ANNOTATOR),
    "api-bin": Rule("lab", get=VIEWER),
    "api-bin-restore": Rule("lab", post=ANNOTATOR),
    "api-bin-delete": Rule("lab", post=ADMIN),
    "api-projects": Rule(get=SIGNED_IN),
    "api-project": Rule("project", get=VIEWER, patch=ADMIN, delete=ADMIN),
    "api-dashboard": Rule("project", get=VIEWER),
    "api-activity": Rule("project", get=VIEWER),
}
