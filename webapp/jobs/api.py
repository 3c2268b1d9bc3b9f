"""Watching, retrying and cancelling a job."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.access import require
from webapp.accounts.models import Role
from webapp.api import GatedView
from webapp.jobs.models import Job
from webapp.jobs.queueing import cancel, retry


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = [
            *["id", "kind", "disc", "state", "stage", "progress", "error", "result"],
            *["created_at", "finished_at"],
        ]


class JobBaseView(GatedView[Job]):
    model = Job
    serializer_class = JobSerializer

    def controlled_job(self) -> Job:
        if self.target.disc_id is None:  # Work for the whole lab, which only admins start.
            require(self.target, Role.ADMIN)
        return self.target

    def answer(self) -> Response:
        return Response(JobSerializer(self.target).data)


class JobView(JobBaseView):
    def get(self, request: Request, pk: int) -> Response:
        return self.answer()


class RetryView(JobBaseView):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        retry(self.controlled_job())
        return self.answer()


class CancelView(JobBaseView):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        cancel(Job.objects.filter(pk=self.controlled_job().pk))
        self.target.refresh_from_db()
        return self.answer()
