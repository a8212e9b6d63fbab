"""Exams: the same starts, boundary and limits for every pilot, whatever reward it learnt from."""
