"""Putting a workflow to use: its versions, what triggers them, and what callers from outside see."""
