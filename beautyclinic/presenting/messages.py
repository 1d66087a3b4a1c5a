"""What presenting can leave in a record."""

from scoring.text import Phrase, gettext_noop


class Did(Phrase):
    CONSULTED = gettext_noop("showed the photos in a consultation")
    SAVED_SKETCH = gettext_noop("saved sketch {sketch} of photo {photo}")
    VIEWED_SKETCH = gettext_noop("viewed sketch {sketch}")
    DELETED_SKETCH = gettext_noop("deleted sketch {sketch}")
    EXPORTED_MASKED_PLATE = gettext_noop("exported a plate, with the eyes masked")
    EXPORTED_PLATE = gettext_noop("exported a plate that shows the eyes")
