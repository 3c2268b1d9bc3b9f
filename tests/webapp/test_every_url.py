"""Every URL, by every method, as every role, as an outsider and signed out."""

import importlib
import pkgutil
import re

import numpy as np
import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse
from rest_framework.test import APIClient

from tests.fixtures.web import circles, client_for
from tests.webapp import url_rules
from tests.webapp.url_rules import ANYONE, SERVER_ADMIN, SIGNED_IN, THINGS
from webapp.accounts.models import Role

METHODS = ("get", "post", "put", "patch", "delete")
RULES_BY_MODULE = {
    module.name: importlib.import_module(f"{url_rules.__name__}.{module.name}").RULES
    for module in pkgutil.iter_modules(url_rules.__path__)
}
# The names of the lab and its project, which no answer to an outsider may hold.
SECRETS = re.compile(rb"Tree-ring lab|Pines")


def url_names(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            namespace = f"{pattern.namespace}:" if pattern.namespace else ""
            yield from url_names(pattern.url_patterns, prefix + namespace)
        else:
            yield f"{prefix}{pattern.name or pattern.pattern}"


def test_every_url_has_one_rule():
    names = list(url_names(get_resolver().url_patterns))
    ruled = [name for rules in RULES_BY_MODULE.values() for name in rules]
    assert sorted(set(names) - set(ruled)) == [], "Add these to tests/webapp/url_rules."
    assert sorted(names) == sorted(ruled)


def expected(actor, role):
    if role == ANYONE:
        return "allowed"
    if actor == "nobody":
        return "must sign in"
    if role == SIGNED_IN:
        return "allowed"
    if role == SERVER_ADMIN:
        return "forbidden"
    if actor == "stranger":
        return "not found"
    return "allowed" if actor in Role(role).and_above else "forbidden"


def outcome(response, actor):
    status = response.status_code
    if status == 401 or (actor == "nobody" and "/sign-in/?next=" in response.get("Location", "")):
        return "must sign in"
    return {403: "forbidden", 404: "not found", 405: "no such method"}.get(status, "allowed")


def attempt(world, client, actor, name, rule, method):
    """Make the request and undo it. Give its outcome, whether it wrote, and the answer."""
    with transaction.atomic():
        user = getattr(world, actor, None)
        things = [THINGS[each](world, user) if each in THINGS else each for each in rule.arguments]
        url = reverse(name, args=[getattr(each, "pk", each) for each in things])
        cookies = client.cookies.output(header="")
        with CaptureQueriesContext(connection) as queries:
            response = getattr(client, method)(url)
            body = response.getvalue()
        client.cookies.clear()
        client.cookies.load(cookies.replace("\r\n", ";"))  # Signing out is undone too.
        transaction.set_rollback(True)
    wrote = any(re.match("INSERT|UPDATE|DELETE", query["sql"]) for query in queries)
    return outcome(response, actor), wrote, body


@pytest.mark.parametrize("module", RULES_BY_MODULE)
def test_each_url_lets_in_exactly_whom_its_rule_names(cast, make_photo_disc, module):
    cast.disc = make_photo_disc(np.full((400, 400, 3), 180, np.uint8), circles())
    clients = {actor: client_for(getattr(cast, actor)) for actor in [*Role.values, "stranger"]}
    clients["nobody"] = APIClient()
    faults = []
    for name, rule in RULES_BY_MODULE[module].items():
        for method in METHODS:
            role = rule.roles.get(method)
            for actor in clients if role else ("admin", "stranger"):
                got, wrote, body = attempt(cast, clients[actor], actor, name, rule, method)
                if not role and got == "no such method":
                    break
                who = f"{method.upper()} {name} as {actor}"
                if role and got != expected(actor, role):
                    faults.append(f"{who}: {got}, not {expected(actor, role)}")
                if wrote and not (role and got == "allowed"):
                    faults.append(f"{who}: changed the database")
                outsider = actor in ("stranger", "nobody") and ANYONE not in rule.roles.values()
                if outsider and SECRETS.search(body):
                    faults.append(f"{who}: shows the lab's data")
                if not role and actor == "stranger" and got == "allowed" and guarded(rule):
                    faults.append(f"{who}: answers a method that has no rule")
    assert not faults, "\n".join(faults)


def guarded(rule):
    return any(role in Role.values for role in rule.roles.values())
