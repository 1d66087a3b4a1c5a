"""Reads a sheet of ratings: long or wide, with raters in rows or in columns, by hand or from a survey tool."""

import re

import numpy as np

from training.errors import DataError
from training.ratings.scales import Scale
from training.sheets.dates import looks_like_a_date
from training.sheets.headings import PHOTO_HEADINGS, RATER_HEADINGS, SCORE_HEADINGS, Columns, among, header_row
from training.sheets.messages import Says
from training.sheets.names import PhotoNames, is_photo_name
from training.sheets.raters import BOOKKEEPING, DESCRIPTIVE, SUMMARY, Column, Undecided, raters_among, summaries_among
from training.sheets.ratings import Ratings, body_rows, is_blank, is_summary, score_in
from training.sheets.stated_scale import require_scale, require_scale_of_cells
from training.sheets.table import HEADER_SEARCH_ROWS, Row, label, number, quoted

FIELDS = {
    "photo": PHOTO_HEADINGS,
    "rater": RATER_HEADINGS,
    "score": SCORE_HEADINGS,
    "repeat": ["repeat", "retest", "重複"],
}
_NAMING = [*RATER_HEADINGS, *"name yourname fullname 姓名 email emailaddress username recipientemail".split()]
_ASKS_THE_NAME = re.compile("姓名|名字|氏名|名前|your(full)?name")
_QUESTION_HEADINGS = ("question", "問題", "问题")
_NUMBERING = "responseid recordid id 編號 编号".split()
_OF_A_SURVEY_TOOL = re.compile(
    r"timestamp|(start|end|recorded|completion|lastmodified)(date|time)|duration|ipaddress|location.+|recipient.+"
    r"|responseid|email(address)?|externalreference|distributionchannel|userlanguage|totalpoints|quizfeedback"
)
_NOT_RESPONSES = ("1", "2", "8", "17", "survey preview", "survey test", "spam")  # Qualtrics's status


def read_ratings(
    rows: list[Row], names: PhotoNames, scale: Scale, asked: Columns = Columns(), question: str = ""
) -> Ratings:
    ratings = Ratings(scale, left_out=asked.ignored)
    if long := asked.find_header(rows, FIELDS, ["photo", "rater", "score"]):
        _read_long(ratings, _about(question, rows, long[0], ratings), *long, names)
    elif "score" in asked.mapped:
        raise DataError(Says.RATER_COLUMN_MISSING(heading=quoted(asked.mapped["score"])))
    else:
        _Wide(ratings, rows, names, asked).read()
    mentioned = [cell for row in rows[:HEADER_SEARCH_ROWS] for cell in row.cells] + ratings.passed_over
    for heading in (*asked.ignored, *asked.raters):
        if not any(among(cell, [heading]) for cell in mentioned):
            raise DataError(Says.HEADING_ABSENT(heading=quoted(heading)))
    if not ratings.entries:
        raise DataError(Says.NO_RATINGS())
    require_scale_of_cells(ratings)
    return ratings


def _about(question: str, rows: list[Row], start: int, ratings: Ratings) -> list[Row]:
    """A long sheet may hold the answers to several questions, and a study's export says which its own are to."""
    labels = list(map(label, rows[start].cells))
    column = next((labels.index(one) for one in _QUESTION_HEADINGS if one in labels), None)
    if column is None or not question or among(rows[start][column], ratings.left_out):
        return rows
    named = {label(row[column]): row[column] for row in body_rows(rows, start) if row[column]}
    if len(named) < 2 and "scalelow" not in labels:
        return rows
    if named and label(question) not in named:
        raise DataError(
            Says.OTHER_QUESTIONS(questions=", ".join(map(quoted, list(named.values())[:8])), asked=question)
        )
    ratings.ignored += [Says.IGNORED_QUESTION(name=name) for key, name in named.items() if key != label(question)]
    return [row for at, row in enumerate(rows) if at <= start or label(row[column]) in ("", label(question))]


def _read_long(ratings: Ratings, rows: list[Row], start: int, columns: dict[str, int], names: PhotoNames) -> None:
    ratings.layout, header, body = Says.LAYOUT_LONG(), rows[start], body_rows(rows, start)
    require_scale(ratings.scale, rows[:start], header, next(iter(body), None), [columns["score"]])
    for at, heading in enumerate(header.cells):
        if heading and at not in columns.values():
            ratings.pass_over(heading)
    repeats = {"": 0, "0": 0, "no": 0, "false": 0, "1": 1, "yes": 1, "true": 1}
    for row in body:
        if is_summary(row, ratings, columns["photo"], columns["rater"]):
            continue
        if (repeat := repeats.get(row[columns.get("repeat")].casefold())) is None:
            raise row.fault(columns["repeat"], Says.NOT_A_REPEAT())
        ratings.add(row[columns["rater"]], names.find(row, columns["photo"]), row, columns["score"], repeat)


class _Wide:
    def __init__(self, ratings: Ratings, rows: list[Row], names: PhotoNames, asked: Columns) -> None:
        self._ratings, self._names, self._asked, start = ratings, names, asked, header_row(rows)
        self._above, self._header, self._body = rows[:start], rows[start], body_rows(rows, start)
        self._questions = Row(0, ())
        self._take_off_further_headers()
        self._labels = [label(cell) for cell in self._header.cells]

    def read(self) -> None:
        # Bare numbers are weak evidence: scores and raters' numbers look like photos' numbers too.
        named = [at for at, cell in enumerate(self._header.cells) if self._photo_cell(at) and number(cell) is None]
        column, sample = self._headed("photo", PHOTO_HEADINGS), self._body[:HEADER_SEARCH_ROWS]
        in_rows = column is not None and any(self._names.candidates(row[column]) for row in sample)
        by_heading = column is None and self._headed("rater", RATER_HEADINGS) is not None
        if not in_rows and (len(named) > 1 or by_heading):
            self._read_raters_in_rows()
        else:
            self._read_raters_in_columns(self._photo_column() if column is None else column)

    def _take_off_further_headers(self) -> None:
        """Qualtrics has a row of questions under the header, and in a CSV file one of identifiers."""
        if "responseid" in map(label, self._header.cells) and self._body:
            if not any(cell.startswith("R_") for cell in self._body[0].cells):
                self._questions, self._body = self._body[0], self._body[1:]
                self._above = [*self._above, self._questions]
            self._body = [row for row in self._body if not any('"ImportId"' in cell for cell in row.cells)]

    def _headed(self, field: str, known: list[str]) -> int | None:
        if field in self._asked.mapped:
            return next(
                (at for at, cell in enumerate(self._header.cells) if among(cell, [self._asked.mapped[field]])), None
            )
        return next((self._labels.index(name) for name in known if name in self._labels), None)

    def _photo_cell(self, column: int) -> str:
        """The name of the photo that a column is for. "Image" is a heading, even where a phone has sent image.jpg."""
        if label(self._header[column]) in PHOTO_HEADINGS:
            return ""
        return self._names.mentioned(self._header[column]) or self._names.mentioned(self._questions[column])

    def _filled_columns(self, but: int | None) -> list[int]:
        width = max(len(row.cells) for row in [self._header, *self._body])
        return [at for at in range(width) if at != but and not all(is_blank(row[at]) for row in self._body)]

    def _column(self, at: int, before_the_photos: bool) -> Column:
        return Column(self._header[at], np.array([score_in(row[at]) for row in self._body], float), before_the_photos)

    def _photo_column(self) -> int:
        sample = self._body[:HEADER_SEARCH_ROWS]
        hits = [
            sum(bool(self._names.candidates(row[column])) and number(row[column]) is None for row in sample)
            for column in range(len(self._header.cells))
        ]
        if not any(hits):
            raise DataError(Says.NO_PHOTO_NAMED(row=self._header.number))
        return hits.index(max(hits))

    def _read_raters_in_columns(self, photos: int) -> None:
        ratings, header, asked = self._ratings, self._header, self._asked
        ratings.layout = Says.LAYOUT_RATERS_IN_COLUMNS()
        if self._names.candidates(header[photos]) and label(header[photos]) not in PHOTO_HEADINGS:
            raise header.fault(photos, Says.RATERS_NO_HEADER())
        self._body = [row for row in self._body if not is_summary(row, ratings, photos)]
        filled = {at: self._column(at, at < photos) for at in self._filled_columns(photos)}
        numeric = {at: one for at, one in filled.items() if len(one.given) and not asked.ignores(one.heading)}
        for column in numeric.values():
            alone = len(numeric) == 1 or len({row[photos] for row in self._body}) < len(self._body)
            if alone and label(column.heading) in SCORE_HEADINGS and not among(column.heading, asked.raters):
                raise DataError(Says.RATER_COLUMN_MISSING(heading=quoted(column.heading)))
        kinds = raters_among(list(numeric.values()), ratings.scale, lambda heading: among(heading, asked.raters))
        raters = [at for at, is_rater in zip(numeric, kinds, strict=True) if is_rater]
        require_scale(ratings.scale, self._above, header, next(iter(self._body), None), raters)
        for at in sorted(set(filled) - set(raters)):
            ratings.pass_over(header[at])
        for row in self._body:
            photo = self._names.find(row, photos)
            for at in raters:
                ratings.add(header[at], photo, row, at)

    def _read_raters_in_rows(self) -> None:
        ratings, header = self._ratings, self._header
        ratings.layout, named_in = Says.LAYOUT_RATERS_IN_ROWS(), self._name_column()
        self._body = [row for row in self._body if not is_summary(row, ratings, named_in) and self._is_response(row)]
        filled = self._filled_columns(named_in)
        read = [at for at in filled if not self._asked.ignores(header[at])]
        photos = {at: self._names.find(header, at, name) for at in read if (name := self._photo_cell(at))}
        about = self._about_raters([at for at in read if at not in photos], list(photos))
        require_scale(ratings.scale, self._above, header, next(iter(self._body), None), list(photos))
        self._take_off_means(list(photos), named_in)
        for at in sorted(set(filled) - {*photos, *about}):
            ratings.pass_over(header[at])
        for position, row in enumerate(self._body, start=1):
            rater = f"Rater {position}" if named_in is None else row[named_in]
            for index in {ratings.add(rater, photo, row, at) for at, photo in photos.items()} - {None}:
                assert index is not None
                ratings.backgrounds[index] = "; ".join(
                    f"{header[at]}: {row[at]}" for at in about if not is_blank(row[at])
                )

    def _take_off_means(self, photos: list[int], named_in: int | None) -> None:
        """A row of means, and the summaries beside it, under any name."""
        if any((score_in(row[at]) or 0) % 1 for row in self._body[-6:] for at in photos):
            rows = [Column("", np.array([score_in(row[at]) for at in photos], float)) for row in self._body]
            found = summaries_among(rows)[1]
            for row in (self._body[index] for index in sorted(found)):
                self._ratings.ignored.append(Says.IGNORED_ROW(row=row.number, name=row[named_in]))
            self._body = [row for index, row in enumerate(self._body) if index not in found]

    def _name_column(self) -> int | None:
        """An anonymous form has columns for names too, with nothing in them."""
        if "rater" in self._asked.mapped:
            return self._headed("rater", [])
        named, numbered = (
            [self._labels.index(one) for one in own if one in self._labels] for own in (_NAMING, _NUMBERING)
        )
        asking = [at for at, one in enumerate(self._labels) if _ASKS_THE_NAME.search(one) and not self._photo_cell(at)]
        candidates = [*named, *asking, *numbered]
        for at in candidates:
            if not all(is_blank(row[at]) or label(row[at]) in ("anonymous", "匿名") for row in self._body):
                return at
        if self._labels[0] in ("", *PHOTO_HEADINGS) and not self._photo_cell(0):
            return 0
        return next((at for at in range(len(self._labels)) if self._holds_names(at)), None)

    def _holds_names(self, column: int) -> bool:
        cells = [row[column] for row in self._body]
        wordy = all(cell and score_in(cell) is None and not looks_like_a_date(cell) for cell in cells)
        is_other = self._photo_cell(column) or _describes_rater(self._labels[column])
        return wordy and len(set(cells)) == len(cells) > 2 and not is_other

    def _is_response(self, row: Row) -> bool:
        status = row[self._labels.index("status")] if {"status", "responseid"} <= set(self._labels) else ""
        if trial := status.casefold() in _NOT_RESPONSES:
            self._ratings.ignored.append(Says.IGNORED_TRIAL(row=row.number))
        return not trial

    def _about_raters(self, others: list[int], photos: list[int]) -> list[int]:
        """Of the columns that name no known photo. One that may hold a photo's scores is never dropped."""
        about, doubted, shapes = [], [], {re.sub(r"\d+", "#", self._header[at]) for at in photos}
        for at in others:
            column, heading = self._column(at, at < min(photos, default=0)), self._header[at]
            if any(one.fullmatch(label(heading)) for one in (SUMMARY, BOOKKEEPING, _OF_A_SURVEY_TOOL)) and heading:
                continue
            if _describes_rater(label(heading)) or not len(column.given):
                about += [] if all(looks_like_a_date(row[at]) for row in self._body) else [at]
            elif not photos or is_photo_name(heading) or re.sub(r"\d+", "#", heading) in shapes or not heading:
                self._names.find(self._header, at)
            elif column.share_on(self._ratings.scale) < 0.5 and not column.counts_up:
                about.append(at)
            elif not (column.counts_up and column.before_the_photos) and not self._is_mean(column, photos):
                doubted.append(heading)
        if doubted:
            raise Undecided(doubted, Says.COLUMNS_NAME_NO_PHOTO)
        return about

    def _is_mean(self, column: Column, photos: list[int]) -> bool:
        scores = np.ma.masked_invalid(np.column_stack([self._column(at, False).values for at in photos]))
        return bool(np.ma.allclose(scores.mean(axis=1), np.ma.masked_invalid(column.values), atol=0.051))


def _describes_rater(heading: str) -> bool:
    return heading.startswith(("rater", "years", "experience")) or bool(DESCRIPTIVE.fullmatch(heading))
