"""Writes files safely: users' files are never harmed, and a failure keeps the previous output."""

from apidefgen.output.copying import create_copy
from apidefgen.output.in_place import (
    EditedFile,
    EditResult,
    create_files,
    edit_in_place,
    replace_files,
)
from apidefgen.output.plan import OutputPlan, check_is_ours, plan_file, plan_output
from apidefgen.output.record import PACKAGE, RECORD, SITE, config_in_record, read_record

__all__ = [
    "PACKAGE",
    "RECORD",
    "SITE",
    "EditResult",
    "EditedFile",
    "OutputPlan",
    "check_is_ours",
    "config_in_record",
    "create_copy",
    "create_files",
    "edit_in_place",
    "plan_file",
    "plan_output",
    "read_record",
    "replace_files",
]
