"""Describe pictures in several languages: a captioner, and checks on its captions."""
