"""The form in which a student gives a table. It uses no part of the lab engine."""

from mlbook.labs._table_form.picker import TablePicker

__all__ = ["TablePicker"]
