from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp.accounts import account_views, api, member_views, sign_in_views

urlpatterns = [
    path("welcome/", sign_in_views.first_account, name="first-account"),
    path("sign-in/", sign_in_views.SignInView.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("join/<str:secret>/", sign_in_views.join, name="join"),
    path("password/", sign_in_views.forgot_password, name="password-forgot"),
    path(
        "password/<uidb64>/<token>/",
        sign_in_views.PasswordResetView.as_view(),
        name="password-reset",
    ),
    path("account/", account_views.account_page, name="account"),
    path("account/password/", account_views.ChangePasswordView.as_view(), name="password-change"),
    path("account/tokens/", account_views.make_token, name="token-new"),
    path("account/tokens/<int:pk>/revoke/", account_views.revoke_token, name="token-revoke"),
    path("labs/new/", member_views.found_lab, name="lab-new"),
    path("labs/<int:pk>/rename/", member_views.rename_lab, name="lab-rename"),
    path("labs/<int:pk>/members/", member_views.members_page, name="members"),
    path("labs/<int:pk>/invite/", member_views.invite, name="invite"),
    path("invitations/<int:pk>/revoke/", member_views.revoke_invitation, name="invitation-revoke"),
    path("members/<int:pk>/role/", member_views.change_role, name="member-role"),
    path("members/<int:pk>/remove/", member_views.remove_member, name="member-remove"),
    path("members/<int:pk>/password/", member_views.password_link, name="member-password"),
    path("api/me/", api.MeView.as_view(), name="api-me"),
    path("api/tokens/", api.TokensView.as_view(), name="api-tokens"),
    path("api/tokens/<int:pk>/", api.TokenView.as_view(), name="api-token"),
    path("api/labs/", api.LabsView.as_view(), name="api-labs"),
    path("api/labs/<int:pk>/", api.LabView.as_view(), name="api-lab"),
    path("api/labs/<int:pk>/members/", api.MembersView.as_view(), name="api-members"),
    path("api/labs/<int:pk>/invitations/", api.InvitationsView.as_view(), name="api-invitations"),
    path("api/invitations/<int:pk>/", api.InvitationView.as_view(), name="api-invitation"),
    path("api/members/<int:pk>/", api.MemberView.as_view(), name="api-member"),
    path(
        "api/members/<int:pk>/password-link/",
        api.PasswordLinkView.as_view(),
        name="api-password-link",
    ),
]
