from django.urls import path

from webapp.reviews import views
from webapp.reviews.api import blind, comments, history, queue, review

app_name = "reviews"

DISC = "api/discs/<int:pk>/"
PROJECT = "api/projects/<int:pk>/"
REVISION = "api/revisions/<int:pk>/"

urlpatterns = [
    path("queue/", views.queue_page, name="queue"),
    path("queue/confirm/", views.confirm_selected, name="confirm"),
    path("queue/mail/", views.choose_mail, name="mail"),
    path("projects/<int:pk>/discs/assign/", views.assign_selected, name="assign"),
    path("projects/<int:pk>/discs/submit/", views.submit_selected, name="submit"),
    path("projects/<int:pk>/discs/blind/", views.blind_selected, name="blind"),
    path("projects/<int:pk>/agreement/", views.agreement_page, name="agreement"),
    path("discs/<int:pk>/history/", views.history_page, name="history"),
    path("discs/<int:pk>/compare/", views.compare_page, name="compare"),
    path("discs/<int:pk>/merge/", views.merge_page, name="merge"),
    path("revisions/<int:pk>/restore/", views.restore_revision, name="restore"),
    path("api/queue/", queue.QueueView.as_view(), name="api-queue"),
    path("api/queue/confirm/", queue.ConfirmView.as_view(), name="api-confirm"),
    path("api/notices/", queue.NoticesView.as_view(), name="api-notices"),
    path("api/notices/mail/", queue.MailView.as_view(), name="api-mail"),
    path(DISC + "review/", review.StatusView.as_view(), name="api-status"),
    path(DISC + "review/differences/", review.DifferencesView.as_view(), name="api-differences"),
    path(DISC + "review/assign/", review.AssignView.as_view(), name="api-assign"),
    path(DISC + "review/submit/", review.SubmitView.as_view(), name="api-submit"),
    path(DISC + "review/withdraw/", review.WithdrawView.as_view(), name="api-withdraw"),
    path(DISC + "review/accept/", review.JudgeView.as_view(accept=True), name="api-accept"),
    path(DISC + "review/reject/", review.JudgeView.as_view(), name="api-reject"),
    path(DISC + "review/request-changes/", review.RequestChangesView.as_view(), name="api-request"),
    path(PROJECT + "discs/assign/", review.BulkAssignView.as_view(), name="api-bulk-assign"),
    path(PROJECT + "discs/submit/", review.BulkSubmitView.as_view(), name="api-bulk-submit"),
    path(DISC + "comments/", comments.ThreadsView.as_view(), name="api-comments"),
    path("api/comments/<int:pk>/", comments.ResolveView.as_view(), name="api-comment"),
    path("api/comments/<int:pk>/replies/", comments.RepliesView.as_view(), name="api-replies"),
    path(PROJECT + "blind/", blind.TrialsView.as_view(), name="api-blind"),
    path(DISC + "blind/hand-in/", blind.HandInView.as_view(), name="api-hand-in"),
    path(DISC + "blind/end/", blind.EndView.as_view(), name="api-end-blind"),
    path(DISC + "blind/merge/", blind.MergeView.as_view(), name="api-merge"),
    path(DISC + "history/", history.HistoryView.as_view(), name="api-history"),
    path(REVISION + "compare/<int:other>/", history.CompareView.as_view(), name="api-compare"),
    path(REVISION + "restore/", history.RestoreView.as_view(), name="api-restore"),
]
