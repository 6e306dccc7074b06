"""Writes files safely: users' files are never harmed, and a failure keeps the previous output."""

from apidefgen.output.plan import OutputPlan, check_is_ours, plan_output
from apidefgen.output.record import PACKAGE, RECORD, SITE, read_record
from apidefgen.output.staging import replace_files

__all__ = [
    "PACKAGE",
    "RECORD",
    "SITE",
    "OutputPlan",
    "check_is_ours",
    "plan_output",
    "read_record",
    "replace_files",
]
