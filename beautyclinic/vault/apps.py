from django.apps import AppConfig
from django.core import checks


class VaultConfig(AppConfig):
    name = "beautyclinic.vault"

    def ready(self) -> None:
        from beautyclinic.startup import unsafe_settings

        checks.register(unsafe_settings, checks.Tags.security)
