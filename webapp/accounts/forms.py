"""Forms for accounts and labs."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms

from webapp.accounts.models import User

PASSWORD_HELP = "At least 8 characters, and not a common password."


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "The username or the password is wrong.",
    }


class NewAccountForm(auth_forms.UserCreationForm):
    class Meta(auth_forms.UserCreationForm.Meta):
        model = User
        fields = ["name", "username", "email"]
        labels = {"email": "Email address (optional)"}
        help_texts = {"name": "Shown beside your work, and in exports.", "username": ""}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs.pop("autofocus")
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].help_text = ""


class FirstAccountForm(NewAccountForm):
    lab_name = forms.CharField(label="Name of your lab or group", max_length=120)

    field_order = ["lab_name"]
