"""Forms that edit a record which a colleague may have changed since the page was opened."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.formats import date_format
from django.utils.translation import gettext

Value = str | bool | list[str]


class Merging(forms.BaseForm):
    """The page carries the values that it showed. What the user left alone takes today's value, and what both
    changed is shown as a conflict, with nothing saved."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = {field.name: _comparable(field.field, field.initial) for field in self}
        self._conflicts: dict[str, Value] = {}
        if self.is_bound:
            self._merge(stored)
        self.fields["shown"] = forms.CharField(widget=forms.HiddenInput, required=False, initial=json.dumps(stored))

    def full_clean(self) -> None:
        super().full_clean()
        if self._conflicts:
            self.add_error(None, gettext("Nothing is saved yet, because somebody else has changed this record."))
        for name, theirs in self._conflicts.items():
            warning = gettext(
                "Somebody has changed this to “{theirs}” since you opened the page. Save again to replace it."
            )
            self.add_error(name, warning.format(theirs=_in_words(self.fields[name], theirs)))

    def _merge(self, stored: dict[str, Value]) -> None:
        merged = QueryDict(mutable=True)
        merged.update(self.data)
        sent = forms.JSONField(required=False).bound_data(merged.get("shown"), None)
        for name, theirs in stored.items():
            mine, shown = _comparable(self.fields[name], self[name].data), theirs
            if isinstance(sent, dict) and type(sent.get(name)) is type(theirs):
                shown = sent[name]
            if theirs in (shown, mine):
                continue
            if isinstance(theirs, list) and isinstance(mine, list) and isinstance(shown, list):
                added, removed = [one for one in mine if one not in shown], [one for one in shown if one not in mine]
                merged.setlist(name, [one for one in {*theirs, *added} if one not in removed])
            elif mine == shown:
                merged[name] = str(theirs)
            else:
                self._conflicts[name] = theirs
        merged["shown"] = json.dumps(stored)
        self.data = merged


def editing(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Nobody else writes between the view's reading a record and its saving it."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        return (transaction.atomic(view) if request.method == "POST" else view)(request, **arguments)

    return guarded


def _comparable(field: forms.Field, value: Any) -> Value:
    if isinstance(field, forms.BooleanField):
        return bool(value)
    if isinstance(field, forms.MultipleChoiceField):
        return sorted(map(str, value or ()))
    return "\n".join(str("" if value is None else value).strip().splitlines())  # browsers change line endings


def _in_words(field: forms.Field, value: Value) -> str:
    if isinstance(field, forms.DateField) and (day := field.to_python(str(value))):
        return date_format(day)
    labels = {str(choice): str(label) for choice, label in getattr(field, "choices", ())}
    return labels.get(str(value), str(value))
