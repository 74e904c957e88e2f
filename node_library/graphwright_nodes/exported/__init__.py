"""Helpers for exported files. The server never runs them: an export copies in the ones that it names.

They share one namespace there, and their comments are wrapped for its 88 columns.
"""
