"""Rated faces in, a model bundle out."""
