"""The forms that start an import, and those that say how to read it."""

from pathlib import Path
from typing import Any

import msgspec
from django import forms
from django.core.files.base import File
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy

from beautyclinic.imports.models import Import
from beautyclinic.patients.models import Purpose
from beautyclinic.web.pages import DateInput
from beautyclinic.web.study_forms import SCALES, scale_choice
from scoring.models.targets import ATTRACTIVENESS, question_label
from training.sheets import manifest, rating_layouts
from training.sheets.dates import CALENDARS
from training.sheets.decoding import ENCODINGS
from training.sheets.folders import LONGEST_PATTERN

MOST_UPLOADS = 500
_TOO_MANY = gettext_lazy("That is over 500 files. Choose a ZIP of them, or a folder on the server.")
_FIELDS = {
    "photo": gettext_lazy("Photo"),
    "record_number": gettext_lazy("Record number"),
    "name": gettext_lazy("Name"),
    "family_name": gettext_lazy("Family name"),
    "given_name": gettext_lazy("Given name"),
    "birth_date": gettext_lazy("Birth date"),
    "visit_date": gettext_lazy("Visit date"),
    "stage": gettext_lazy("Stage"),
    "procedure": gettext_lazy("Procedure"),
    "sex": gettext_lazy("Sex"),
    "group": gettext_lazy("Self-reported group"),
    "view": gettext_lazy("View"),
    "rater": gettext_lazy("Rater"),
    "score": pgettext_lazy("noun", "Score"),
    "repeat": pgettext_lazy("of a rating", "Repeat"),
}


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.Field):
    widget = ManyFilesInput


class PhotosForm(forms.Form):
    photos = ManyFilesField(
        label=gettext_lazy("A ZIP, or photos"),
        required=False,
        help_text=gettext_lazy("A ZIP of up to 4 GB and 20,000 files, or up to 500 photos."),
    )
    folder = ManyFilesField(
        label=gettext_lazy("Or a folder"),
        required=False,
        widget=ManyFilesInput(
            {"webkitdirectory": True, "data-paths": "id_paths", "data-most": MOST_UPLOADS, "data-too-many": _TOO_MANY}
        ),
        help_text=gettext_lazy("Up to 500 files. Its folders can say whose photos they are."),
    )
    paths = forms.JSONField(required=False, widget=forms.HiddenInput)  # the folder's: an upload's name has none
    server_folder = forms.CharField(
        label=gettext_lazy("Or a folder on the server"),
        required=False,
        max_length=1000,
        help_text=gettext_lazy("For an archive of any size."),
    )
    manifest = forms.FileField(
        label=gettext_lazy("Manifest"),
        required=False,
        help_text=gettext_lazy(
            "Optional. A sheet with the columns file and record number, and any of name, birth date, sex,"
            " group, visit date, stage, procedure and view."
        ),
    )
    consent = forms.MultipleChoiceField(
        label=gettext_lazy("These patients consent to use for"),
        choices=Purpose,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    adults = forms.BooleanField(label=gettext_lazy("Patients without a birth date are adults"), required=False)

    def clean(self) -> Any:
        given = [name for name in ("photos", "folder", "server_folder") if self.cleaned_data.get(name)]
        if len(given) != 1:
            raise forms.ValidationError(gettext("Choose one: a ZIP or photos, a folder, or a folder on the server."))
        return self.cleaned_data

    @property
    def uploads(self) -> list[tuple[str, File]] | Path:
        data = self.cleaned_data
        if data["server_folder"]:
            return Path(data["server_folder"])
        chosen, paths = data["photos"] or data["folder"], data["paths"]
        with_paths = data["folder"] and isinstance(paths, list) and len(paths) == len(chosen)
        names = (str(path)[-1000:] or "photo" for path in (paths if with_paths else (one.name for one in chosen)))
        return list(zip(names, chosen, strict=True))


class RatingsForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("Sheet"),
        help_text=gettext_lazy("CSV, XLSX, XLS or ODS, up to 50 MB. Photos are matched by file name."),
    )
    scale = forms.ChoiceField(
        label=pgettext_lazy("of ratings", "Scale"),
        choices=[("", gettext_lazy("Choose the scale that the raters used")), *SCALES, scale_choice(0, 10)],
    )
    question = forms.CharField(
        label=gettext_lazy("What the raters were asked"),
        max_length=50,
        required=False,
        initial=lambda: question_label(ATTRACTIVENESS),
        help_text=gettext_lazy("Attractiveness, symmetry, or a name of your own."),
    )
    study = forms.CharField(
        label=gettext_lazy("Study"),
        max_length=150,
        initial=gettext_lazy("Imported ratings"),
        help_text=gettext_lazy("A new name starts a study. An imported study's name extends it."),
    )
    sheet = forms.CharField(
        label=pgettext_lazy("of a workbook", "Tab"),
        required=False,
        help_text=gettext_lazy("Only where the workbook has several."),
    )

    def clean_question(self) -> str:
        return self.cleaned_data["question"] or ATTRACTIVENESS


class ReadingForm(forms.Form):
    """Beside a preview. Its choices are what the worker found in the files."""

    encoding = forms.ChoiceField(
        label=gettext_lazy("Encoding"), required=False, choices=[("", gettext_lazy("Automatic")), *ENCODINGS.items()]
    )
    known_fields: list[str] = []

    def __init__(self, upload: Import, data: Any = None) -> None:
        self.survey, options = upload.survey or {}, upload.options
        mapped = {f"column_{field}": heading for field, heading in options.get("columns", {}).items()}
        super().__init__(data, initial=options | mapped, label_suffix="")
        self.headings: list[str] = self.survey.get("headings", [])
        choices = [("", gettext("Automatic")), *_same(self.headings)]
        for field in self.known_fields if self.headings else ():
            self.fields[f"column_{field}"] = forms.ChoiceField(label=_FIELDS[field], choices=choices, required=False)

    def ticks(self, name: str, label: str, choices: list[str]) -> None:
        if choices := list(dict.fromkeys([*choices, *self.initial.get(name, [])])):
            self.fields[name] = forms.MultipleChoiceField(
                label=label, choices=_same(choices), widget=forms.CheckboxSelectMultiple, required=False
            )

    @property
    def main(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("column_")]

    @property
    def columns(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_")]

    @property
    def options(self) -> dict[str, Any]:
        mapped = {field.name.removeprefix("column_"): self.cleaned_data[field.name] for field in self.columns}
        chosen = {field.name: self.cleaned_data[field.name] for field in self.main}
        return msgspec.to_builtins(chosen) | {"columns": {field: one for field, one in mapped.items() if one}}


class PhotoReadingForm(ReadingForm):
    folders = forms.CharField(
        label=gettext_lazy("Folders"),
        required=False,
        max_length=LONGEST_PATTERN,
        help_text=gettext_lazy(
            "From {record}, {name}, {date}, {stage}, {procedure}, {view}, {birth} and {sex}; * is anything."
        ),
    )
    date_order = forms.ChoiceField(
        label=gettext_lazy("Dates like 03/04/1990"),
        required=False,
        choices=[("", gettext_lazy("Ask")), ("dmy", gettext_lazy("Day first")), ("mdy", gettext_lazy("Month first"))],
    )
    calendar = forms.ChoiceField(
        label=gettext_lazy("Calendar"), required=False, choices=[("", gettext_lazy("Gregorian")), *CALENDARS.items()]
    )
    undated = forms.DateField(label=gettext_lazy("Day for photos without a date"), required=False, widget=DateInput)
    adults = forms.BooleanField(label=gettext_lazy("Patients without a birth date are adults"), required=False)
    known_fields, field_order = list(manifest.FIELDS), ["folders"]

    def __init__(self, upload: Import, data: Any = None) -> None:
        super().__init__(upload, data)
        self.initial["folders"] = self.survey.get("pattern", "")
        if upload.manifest or "pattern" not in self.survey:
            del self.fields["folders"]
        self.ticks("ignore", gettext("Columns to leave out"), self.headings)


class RatingReadingForm(ReadingForm):
    scale, sheet = RatingsForm.base_fields["scale"], RatingsForm.base_fields["sheet"]
    question, clean_question = RatingsForm.base_fields["question"], RatingsForm.clean_question
    known_fields = list(rating_layouts.FIELDS)

    def __init__(self, upload: Import, data: Any = None) -> None:
        super().__init__(upload, data)
        undecided = self.survey.get("undecided", [])
        others = self.survey.get("raters", []) if upload.report else undecided or self.headings
        self.ticks("ignore", gettext("Leave out"), others)
        self.ticks("raters", gettext("These are raters"), undecided)
        self.order_fields(["ignore", "raters"])

    def clean(self) -> Any:
        if both := set(self.cleaned_data.get("ignore", ())) & set(self.cleaned_data.get("raters", ())):
            self.add_error("raters", gettext("{heading} is also left out. Untick one.").format(heading=min(both)))
        return self.cleaned_data


def _same(texts: list[str]) -> list[tuple[str, str]]:
    return [(text, text) for text in texts]
