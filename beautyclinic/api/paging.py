from typing import Any

from rest_framework import exceptions, pagination


class NewestFirst(pagination.CursorPagination):
    """By cursor: a total would cost a scan of the table, and numbered pages shift as rows are added."""

    ordering = "-pk"
    page_size, max_page_size = 50, 200
    page_size_query_param = "limit"

    def decode_cursor(self, request: Any) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not (cursor.position.isdecimal() and len(cursor.position) < 19):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor
