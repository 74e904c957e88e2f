"""Erasing runs and threads for good."""
