"""One photo in, an assessment out."""
