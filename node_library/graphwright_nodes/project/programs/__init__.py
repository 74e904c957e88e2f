"""Runs and describes the LangGraph programs of a project."""
