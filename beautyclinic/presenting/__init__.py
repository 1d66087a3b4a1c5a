"""Faces as they are shown to a patient or an audience: aligned views, sketches, plates and handouts."""
