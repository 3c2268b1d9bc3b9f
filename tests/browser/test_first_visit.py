from playwright.sync_api import expect

from tests.fixtures.web import PASSWORD
from webapp.accounts.models import User


def test_the_first_visit_creates_the_admin_and_later_ones_ask_to_sign_in(page_for):
    page = page_for()
    page.goto("/")
    page.get_by_label("Name of your lab").fill("Dendro group")
    page.get_by_label("Username").fill("Admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    expect(page.get_by_role("heading", name="Dendro group")).to_be_visible()
    assert User.objects.get().is_superuser

    later = page_for()
    later.goto("/welcome/")
    later.get_by_label("Username").fill("ADMIN")
    later.get_by_label("Password").fill(PASSWORD)
    later.get_by_role("button", name="Sign in").click()
    expect(later.get_by_role("heading", name="Dendro group")).to_be_visible()
