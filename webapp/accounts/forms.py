"""Forms for accounts and labs."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms

from webapp.accounts.models import Role, User

PASSWORD_HELP = "At least 8 characters, and not a common password."


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "The username or the password is wrong.",
    }


class NewAccountForm(auth_forms.UserCreationForm):
    class Meta(auth_forms.UserCreationForm.Meta):
        model = User
        fields = ("name", "username", "email")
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


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "email"]
        help_texts = NewAccountForm.Meta.help_texts


class NewPasswordForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].help_text = ""


class ChangePasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    pass


class EmailForm(forms.Form):
    email = forms.EmailField(label="Email address")


class TokenForm(forms.Form):
    name = forms.CharField(label="What the token is for", max_length=80)


class LabForm(forms.Form):
    name = forms.CharField(label="Name of the lab", max_length=120)


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role, initial=Role.ANNOTATOR)


class InvitationForm(RoleForm):
    email = forms.EmailField(label="Email address (optional)", required=False, max_length=254)
