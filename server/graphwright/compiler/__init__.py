"""Turns a plan into a LangGraph graph and runs it. It knows no Flask and no database."""
