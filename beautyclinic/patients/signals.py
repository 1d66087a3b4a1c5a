from django.dispatch import Signal

# Consent, age or the owner of a photo changed for `patient_ids`. Apps above this one decide what follows.
record_changed = Signal()
