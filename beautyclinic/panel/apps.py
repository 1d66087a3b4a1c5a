from django.apps import AppConfig


class PanelConfig(AppConfig):
    name = "beautyclinic.panel"

    def ready(self) -> None:
        from beautyclinic.panel.studies import screen_again
        from beautyclinic.patients.signals import record_changed

        record_changed.connect(screen_again)
