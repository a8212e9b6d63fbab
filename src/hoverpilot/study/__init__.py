"""Judging pilots and reward designs: exams, statistics, the audit and the report."""
