import io
from datetime import date, datetime, timedelta

import pytest
import xlsxwriter

from dataplane.errors import SourceError


def workbook(corner=(0, 0), **sheets):
    """Each sheet is formatted down to row 500."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        yellow, hours = book.add_format({"bg_color": "yellow"}), book.add_format({"num_format": "[h]:mm"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number in range(500):
                sheet.write_row(number, 0, [None] * 12, yellow)
            for number, row in enumerate(rows, corner[0]):
                for position, value in enumerate(row, corner[1]):
                    sheet.write(number, position, value, hours if isinstance(value, timedelta) else None)
    return file.getvalue()


ORDERS = [["id", "day"], [1, date(2025, 2, 1)], [], [2, None]]


@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
def test_the_chosen_sheet_gives_its_real_rows_with_real_dates(uploads, corner):
    content = workbook(corner, Notes=[["x"], ["y"]], Orders=ORDERS)
    assert uploads.read(content, "a.xlsx", sheet="orders") == [("1", "2025-02-01"), ("2", None)]
    assert uploads.suggested == {"id": "bigint", "day": "date"}
    assert uploads.rows("a.xlsx", sheet="Orders", types=uploads.suggested) == [(1, date(2025, 2, 1)), (2, None)]
    assert uploads.extract.warnings == ["1 row(s) of 'a.xlsx' had only empty cells and were left out."]


def test_a_sheet_is_needed_only_if_several_have_data(uploads):
    assert len(uploads.read(workbook(Empty=[], Orders=ORDERS), "a.xlsx")) == 2
    for sheet, cause in (("", "Several sheets"), ("Sales", "No sheet of that name")):
        with pytest.raises(SourceError, match=cause) as raised:
            uploads.read(workbook(Notes=[["x"]], Orders=ORDERS), "a.xlsx", sheet=sheet)
        assert "'Notes', 'Orders'" in raised.value.detail


def test_a_known_table_finds_its_sheet_unless_several_have_its_columns(uploads):
    assert len(uploads.read(workbook(Notes=[["x"]], Orders=ORDERS), "a.xlsx", known=["id", "day"])) == 2
    with pytest.raises(SourceError, match="Several sheets"):
        uploads.read(workbook(May=ORDERS, June=ORDERS), "a.xlsx", known=["id", "day"])


def test_a_cell_gives_its_value_and_not_its_format(uploads):
    cells = ["00501", 0.1, 1e-7, 1e21, 0, False, datetime(2025, 3, 30, 2, 30), timedelta(hours=26, minutes=5)]
    texts = ["00501", "0.1", "0.0000001", "1" + "0" * 21, "0", "false", "2025-03-30 02:30:00", "26:05:00"]
    assert uploads.read(workbook(One=[["v"], *([cell] for cell in cells)]), "a.xlsx") == [(text,) for text in texts]


def test_a_numeric_cell_needs_no_decimal_mark_beside_typed_ones(uploads):
    content = workbook(One=[["v"], [1.234], ["2,5"]])
    assert uploads.read(content, "a.xlsx", types={"v": "decimal"}) == [("1.234",), ("2.5",)]


def test_a_title_is_named_or_passed_over(uploads):
    uploads.put(workbook((1, 1), One=[["Orders"], [], *ORDERS]), "a.xlsx")
    with pytest.raises(SourceError, match=r"row 2 has no name for column 3.*header_row"), uploads.open("a.xlsx"):
        pass
    assert uploads.rows("a.xlsx", header_row=4) == uploads.rows("a.xlsx", known=["ID", "Day"])
    assert uploads.header == ["ID", "Day"]


def test_a_damaged_or_huge_workbook_is_refused(uploads, monkeypatch):
    with pytest.raises(SourceError, match="damaged"):
        uploads.read(workbook(One=ORDERS)[:-200], "a.xlsx")
    monkeypatch.setattr("dataplane.connectors.files.excel.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(SourceError, match="unpacks to over"):
        uploads.read(workbook(One=ORDERS), "a.xlsx")
