"""Writes Python values as the text that the library's readers take, so that there is one set of rules and messages."""

import csv
import datetime
import io
import math
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._errors import InputError


def option_texts(origin: str, value: Any, is_flag: bool, is_repeated: bool) -> list[bytes]:
    """What would follow the option on the command line."""
    if is_flag:
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{origin}: expected True or False, not {value!r}")
        return [b"true" if value else b"false"]
    if is_repeated and isinstance(value, Mapping):
        return [_option_text(origin, key) + b"=" + _option_text(origin, item) for key, item in value.items()]
    if is_repeated and isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_option_text(origin, item) for item in value]
    return [_option_text(origin, value)]


def _option_text(origin: str, value: Any) -> bytes:
    if isinstance(value, str | os.PathLike):
        text = os.fsencode(value)
    elif isinstance(value, numbers.Real | datetime.date | datetime.timedelta | np.datetime64) and not isinstance(
        value, bool
    ):
        text = b"inf" if value == math.inf else _cell(value).encode()
    else:
        raise InputError(f"{origin}: expected a text or a number, not an object of the class '{type(value).__name__}'")
    if b"\0" in text:
        raise InputError(f"{origin}: the value holds a NUL character")
    return text


def _cell(value: Any) -> str:
    # NaN and NaT differ from themselves, and pandas.NA cannot tell.
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    if isinstance(value, np.timedelta64):
        return f"{value / np.timedelta64(1, 's')}s"
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds()}s"
    if isinstance(value, float | np.floating):
        if value == math.inf:  # The walltime that policies see for a job without one.
            return "UNLIMITED"
        return np.format_float_positional(value, trim="-")
    if isinstance(value, bytes):
        return os.fsdecode(value)
    return str(value)


def table_as_csv(table: Any) -> bytes:
    """Takes a DataFrame, a dict of columns, a structured array, or dicts or named tuples, one for each job."""
    names, columns = _columns(table)
    if not columns or not columns[0]:
        raise InputError("table: it holds no jobs")
    for name, column in zip(names, columns, strict=True):
        if len(column) != len(columns[0]):
            raise InputError(f"table: the column {name!r} has {len(column)} rows, and {names[0]!r} {len(columns[0])}")
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(names)
    writer.writerows(zip(*(map(_cell, column) for column in columns), strict=True))
    return os.fsencode(text.getvalue())


def _columns(table: Any) -> tuple[list[Any], list[list[Any]]]:
    if isinstance(table, np.ndarray) and table.dtype.names:
        table = {name: table[name] for name in table.dtype.names}
    if hasattr(table, "reset_index") and any(table.index.names):
        table = table.reset_index(drop=set(table.index.names) <= set(table.columns))  # Often the jobs' ids.
    if hasattr(table, "items"):
        pairs = list(table.items())
        for name, column in pairs:
            if isinstance(column, str | Mapping) or not isinstance(column, Iterable):
                raise InputError(f"table: the column {name!r} is a {type(column).__name__}, not a list of values")
        return [name for name, _ in pairs], [list(column) for _, column in pairs]
    records = [_record(row) for row in table] if isinstance(table, Iterable) else [_record(table)]
    names = list(dict.fromkeys(name for record in records for name in record))
    return names, [[record.get(name) for record in records] for name in names]


def _record(row: Any) -> Mapping[Any, Any]:
    record = row._asdict() if hasattr(row, "_asdict") else row
    if not isinstance(record, Mapping):
        raise InputError(
            "trace: expected a file, a Workload, a DataFrame, a dict of columns or a list of dicts, "
            f"and found an object of the class '{type(row).__name__}'"
        )
    return record
