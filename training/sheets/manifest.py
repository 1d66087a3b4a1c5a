"""The sheet that says whose photo each file is."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from scoring.images.dicom import full_name
from training.errors import DataError
from training.sheets.dates import Dates, looks_like_a_date
from training.sheets.headings import PHOTO_HEADINGS, Columns
from training.sheets.lines import DATE_FIELDS, Line, meaning, value_of
from training.sheets.messages import Says
from training.sheets.names import PhotoNames
from training.sheets.table import Row, cell_name, quoted

_HEADINGS = {
    "record_number": "recordnumber recordno record mrn patientid patientnumber patientno chartnumber chartno "
    "medicalrecordnumber hospitalnumber patient 病歷號 病歷號碼 病歷編號 病历号 病历号码 病历编号 病案号 住院号 门诊号 "
    "患者编号 病人編號 患者id カルテ番号",
    "name": "patientname fullname name 姓名 患者姓名 病人姓名 病患姓名 名字 氏名",
    "family_name": "lastname familyname surname 姓",
    "given_name": "firstname givenname forename 名",
    "birth_date": "birthdate dateofbirth dob born birthday 出生日期 出生年月日 生日 生年月日",
    "visit_date": "visitdate dateofvisit visit photodate datetaken date 拍攝日期 拍摄日期 拍照日期 就診日期 就诊日期 "
    "看診日期 撮影日 日期",
    "stage": "stage timepoint prepost beforeafter 階段 阶段 術前術後 术前术后 術前後 术前后 時期 时期",
    "procedure": "procedure operation treatment 手術 手术 術式 术式 手術名稱 手术名称 治療項目 治疗项目",
    "sex": "sex gender 性別 性别",
    "group": "selfreportedgroup group 族群 自述族群 民族",
    "view": "view 角度 視角 视角 體位 体位 拍攝角度 拍摄角度",
}
FIELDS = {"photo": PHOTO_HEADINGS} | {field: words.split() for field, words in _HEADINGS.items()}
_TIME_POINT = re.compile(r"t\d|\d+ ?(d|w|m|y|mo|wk|yr|(day|week|month|year)s?|天|週|周|個月|个月|年)", re.I)
# What must not be dropped unnoticed, by the fields that could take it.
_TELLING: dict[tuple[str, ...], Callable[[str], object]] = {
    DATE_FIELDS: looks_like_a_date,
    ("stage",): lambda text: meaning("stage", text) or _TIME_POINT.fullmatch(text),
    ("view",): lambda text: meaning("view", text) not in ("", "other"),
}
_NAME = re.compile(r"[^\W\d_]+([ ,.'-]+[^\W\d_]+){1,4}|[\u3400-\u9fff]{2,4}")
_NAMING = {"name", "family_name", "given_name"}
_SAMPLED = 200  # cells


@dataclass(frozen=True)
class Manifest:
    lines: dict[int, Line]  # by photo
    columns: dict[str, str]  # each field's heading
    unread: list[str]


def read_manifest(rows: list[Row], names: PhotoNames, dates: Dates = Dates(), asked: Columns = Columns()) -> Manifest:
    header = asked.find_header(rows, FIELDS, ["photo", "record_number"])
    if header is None:
        raise DataError(Says.MANIFEST_NO_HEADER())
    top, columns = rows[header[0]], header[1]
    body = [
        row
        for row in rows[header[0] + 1 :]
        if row.cells != top.cells and (row.filled > 1 or names.candidates(row[columns["photo"]]))
    ]
    width = max(len(row.cells) for row in [top, *body])
    unread = [at for at in range(width) if at not in columns.values() and any(row[at] for row in body)]
    _require_nothing_telling(top, body, [at for at in unread if not asked.ignores(_heading(top, at))], columns)
    dates = dates.settled_by(row[columns.get(field)] for row in body for field in DATE_FIELDS)
    lines: dict[int, Line] = {}
    for row in body:
        photo = names.find(row, columns["photo"])
        if photo in lines:
            raise row.fault(columns["photo"], Says.PHOTO_LISTED_TWICE(row=lines[photo].row))
        lines[photo] = line_of(row, columns, dates)
    return Manifest(lines, {field: top[at] for field, at in columns.items()}, [_heading(top, at) for at in unread])


def _heading(top: Row, column: int) -> str:
    return top[column] or cell_name(top.number, column)


def _require_nothing_telling(top: Row, body: list[Row], unread: list[int], columns: dict[str, int]) -> None:
    suspects, missing, read = [], [], set(columns)
    for column in unread:
        cells = [row[column] for row in body if row[column]][:_SAMPLED]
        for fields, fits in _TELLING.items():
            if set(fields) - read and sum(bool(fits(cell)) for cell in cells) >= len(cells) / 2:
                suspects.append(quoted(_heading(top, column)))
                missing += [field for field in fields if field not in read]
        if not read & _NAMING and _holds_names(body, column, columns["record_number"]):
            suspects.append(quoted(_heading(top, column)))
            missing.append("name")
    if suspects:
        raise DataError(
            Says.COLUMNS_UNREAD(headings=", ".join(dict.fromkeys(suspects)), fields=", ".join(dict.fromkeys(missing)))
        )


def _holds_names(body: list[Row], column: int, records: int) -> bool:
    """Left unread, they could not show that a record is somebody else's."""
    pairs = {(row[records], row[column]) for row in body}
    own = len({name for _, name in pairs}) >= 0.8 * len({record for record, _ in pairs})
    return own and all(_NAME.fullmatch(name) and not name.islower() for _, name in pairs)


def line_of(row: Row, columns: dict[str, int], dates: Dates) -> Line:
    if not row[columns["record_number"]]:
        raise row.fault(columns["record_number"], Says.RECORD_NUMBER_MISSING())
    values = {}
    for field, column in columns.items():
        if field != "photo" and row[column]:
            try:
                values[field] = value_of(field, row[column], dates)
            except DataError as error:
                raise row.fault(column, error.message) from error
    if parts := full_name(*(str(values.pop(part, "")) for part in ("family_name", "given_name"))):
        values.setdefault("name", parts)
    return Line(row.number, **values)  # type: ignore[arg-type]
