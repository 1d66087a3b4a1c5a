import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.errors import DataError
from training.ratings.scales import Scale
from training.sheets.headings import Columns
from training.sheets.names import PhotoNames
from training.sheets.raters import Undecided
from training.sheets.rating_layouts import read_ratings
from training.sheets.table import read_table

PHOTOS = [f"{number:03}.jpg" for number in range(1, 13)]
RATERS = ["Ann", "Ben", "Cy", "Di", "Eve"]


def read(grid, asked=Columns(), scale="1-7"):
    csv.writer(text := io.StringIO()).writerows(grid)
    rows = read_table(io.BytesIO(text.getvalue().encode()))
    return read_ratings(rows, PhotoNames(enumerate(PHOTOS)), Scale.parse(scale), asked)


def as_matrix(ratings, count=12):
    return [[ratings.entries[rater, photo, 0].value for photo in range(count)] for rater in range(len(ratings.raters))]


def scores(seed, count=12):
    return np.random.default_rng(seed).integers(1, 8, (len(RATERS), count))


def by_photo(matrix, before=(), after=(), title=()):
    columns = [*before, ("photo", PHOTOS), *zip(RATERS, matrix, strict=True), *after]
    return [*title, *zip(*([heading, *cells] for heading, cells in columns), strict=False)]


@given(st.integers(0, 1000), st.integers(6, 12), st.booleans(), st.booleans(), st.sets(st.sampled_from("msd")))
def test_numbers_that_are_no_raters_are_told_by_their_content(seed, count, numbered, constant, worked_out):
    matrix = scores(seed, count)
    matrix[-1] = 4 if constant else matrix[-1]
    formulas = {"m": matrix.mean(0).round(1), "s": matrix.sum(0), "d": matrix.std(0, ddof=1).round(2)}
    after = [(f"Столбец {key}", formulas[key]) for key in sorted(worked_out)]
    grid = by_photo(matrix, [("Lfd", range(1, 13))] * numbered, after)
    try:
        ratings = read(grid)
    except Undecided as error:
        assert "m" not in worked_out
        ratings = read(
            grid, Columns(ignored=[heading for heading, _ in after], raters=set(error.headings) & set(RATERS))
        )
    assert (ratings.raters, as_matrix(ratings, count)) == (RATERS, matrix.tolist())


def test_a_code_is_asked_about_and_may_be_a_rater():
    grid = by_photo(scores(0), after=[("Zustand", [2] * 12)])
    with pytest.raises(Undecided, match='"Zustand"'):
        read(grid)
    assert read(grid, Columns(raters=["zustand"])).raters == [*RATERS, "Zustand"]
    assert read(grid, Columns(ignored=["Zustand", "Cy"])).raters == ["Ann", "Ben", "Di", "Eve"]
    with pytest.raises(DataError, match='no column or rater "Cyy"'):
        read(grid, Columns(ignored=["Zustand", "Cyy"]))


FORMS = {
    "Google, in another language": (
        ["Zeitstempel", "Wer bist du?"],
        "Wie attraktiv? [{0}]",
        ["05.03.2024 09:10", "{1}"],
    ),
    "Microsoft's grid": (["ID", "Email", "Name"], "Rate each face.{0}", ["{0}", "anonymous", "{1}"]),
    "SPSS": (["id", "rater_age"], "@{1}", ["{0}", "4{0}"]),
    "REDCap": (["record_id", "redcap_survey_identifier"], "photo_{1}", ["{0}", ""]),
}


@pytest.mark.parametrize(("about", "heading", "cells"), FORMS.values(), ids=FORMS)
def test_a_survey_tools_export_is_read(about, heading, cells):
    header = [*about, *(heading.format(name, name[:3]) for name in PHOTOS)]
    rows = [[*(cell.format(at + 1, RATERS[at]) for cell in cells), *row] for at, row in enumerate(scores(1))]
    ratings = read([header, *rows])
    assert as_matrix(ratings) == scores(1).tolist()
    assert ratings.raters == (RATERS if "{1}" in cells else list("12345"))


def test_qualtrics_names_its_photos_in_its_questions_and_its_previews_are_no_raters():
    header = ["Status", "IPAddress", "ResponseId", *(f"Q1_{at}" for at in range(12))]
    questions = ["Response Type", "IP Address", "Response ID", *(f"Rate these faces - {name}" for name in PHOTOS)]
    answers = [
        ["IP Address", "192.0.2.1", f"R_{at}", *(f"{one} - label" for one in row)] for at, row in enumerate(scores(2))
    ]
    ratings = read([header, questions, ["Survey Preview", "", "R_9", *[1] * 12], *answers])
    assert (as_matrix(ratings), set(ratings.backgrounds.values())) == (scores(2).tolist(), {""})


def test_scores_under_a_heading_that_names_no_photo_are_never_dropped():
    grid = [["rater", *PHOTOS[:11], "Last face"], *([name, *row] for name, row in zip(RATERS, scores(3), strict=True))]
    with pytest.raises(Undecided, match='name no known photo: "Last face"'):
        read(grid)


@pytest.mark.parametrize(
    "grid",
    [
        by_photo(scores(0), title=[["Attractiveness, on a scale of 1 to 10"]]),
        by_photo(scores(0), title=[["評分 1~10 分"]]),
        by_photo(scores(0), title=[["1 = very plain, 10 = very attractive"]]),
        [["photo", "rater", "score (1-10)"], ["001", "Ann", 3]],
        [["photo", "rater", "score", "scale_low", "scale_high"], ["001", "Ann", 3, 1, 10]],
    ],
)
def test_a_sheet_that_states_its_scale_is_imported_on_no_other(grid):
    assert read(grid, scale="1-10").entries
    with pytest.raises(DataError, match="its scale is 1-10, so it is not imported on 1-7"):
        read(grid)


def worded(wordings, values=range(1, 6)):
    cells = [f"{value} - {wordings[value]}" if value in wordings else value for value in values]
    return [["rater", *PHOTOS[: len(cells)]], ["Ann", *cells], ["Ben", *cells[::-1]]]


@pytest.mark.parametrize(
    "wordings",
    [
        {1: "plain", 5: "lovely"},
        {5: "lovely"},
        dict(enumerate(["very unattractive", "unattractive", "average", "attractive", "very attractive"], 1)),
        dict(enumerate(["非常不好看", "不好看", "普通", "好看", "非常好看"], 1)),
        dict(enumerate(["poor", "fair", "good", "very good", "excellent"], 1)),
    ],
)
def test_cells_that_show_the_top_of_their_scale_are_imported_on_no_other(wordings):
    assert len(read(worded(wordings), scale="1-5").entries) == 10
    with pytest.raises(DataError, match="F2: the sheet says that its scale is 1-5, so it is not imported on 1-7"):
        read(worded(wordings))


def test_worded_cells_need_not_reach_the_top_of_their_scale():
    wordings = ["very unattractive", "unattractive", "slightly unattractive", "average", "slightly attractive"]
    assert len(read(worded(dict(enumerate(wordings, 1)))).entries) == 10
    assert len(read(worded({1: "plain", 4: "average"})).entries) == 10


@pytest.mark.parametrize("title", ["Ratings of photos 1-6", "Rated 2024-1-5", "Scores, raters 1 to 5"])
def test_another_range_in_a_title_is_no_scale(title):
    assert read(by_photo(scores(0), title=[[title]])).raters == RATERS


def test_a_rounded_mean_and_extremes_are_asked_about_and_a_row_of_means_is_no_rater():
    matrix = scores(4, 6)
    after = [("Keskiarvo", np.floor(matrix.mean(0) + 0.5)), ("最高", matrix.max(0)), ("最低", matrix.min(0))]
    with pytest.raises(Undecided, match='"Gruppe", "Keskiarvo", "最高", "最低"'):
        read(by_photo(matrix, [("Gruppe", [1, 1, 2, 2, 3, 3])], after))
    rows = [[name, *row] for name, row in zip([*RATERS, "Promedio"], [*matrix, matrix.mean(0).round(2)], strict=True)]
    assert read([["您的姓名", *PHOTOS[:6]], *rows]).raters == RATERS


@pytest.mark.parametrize("seed", range(20))
def test_close_raters_of_a_few_photos_are_not_taken_for_formulas(seed):
    rng = np.random.default_rng(seed)
    matrix = (rng.uniform(2, 4, 3) + rng.normal(0, 0.1, (len(RATERS), 3))).round(1)
    assert read(by_photo(matrix)).raters == RATERS


@pytest.mark.parametrize("turned", [False, True])
def test_a_stored_photo_that_is_named_like_a_heading_changes_nothing(turned):
    grid = by_photo(matrix := scores(0))
    csv.writer(text := io.StringIO()).writerows(zip(*grid, strict=True) if turned else grid)
    rows = read_table(io.BytesIO(text.getvalue().encode()))
    ratings = read_ratings(rows, PhotoNames(enumerate([*PHOTOS, "photo.jpg"])), Scale.parse("1-7"))
    assert (ratings.raters, as_matrix(ratings)) == (RATERS, matrix.tolist())
