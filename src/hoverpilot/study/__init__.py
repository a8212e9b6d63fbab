"""Judging pilots and reward designs: exams, the audit, the report, and the records of runs."""
