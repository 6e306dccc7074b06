"""Lists the ops that models use and what they cost, and checks that they would load and run.

`report.build_report` is the entry point. `verdict` combines the checks of one model.
"""
