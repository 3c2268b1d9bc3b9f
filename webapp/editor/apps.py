from django.apps import AppConfig


class EditorConfig(AppConfig):
    name = "webapp.editor"

    def ready(self) -> None:
        from webapp.annotations.detections import work_in_progress
        from webapp.editor.drafts import has_open_draft

        work_in_progress.connect(has_open_draft)
