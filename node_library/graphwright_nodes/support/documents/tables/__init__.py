"""Reads CSV files, workbooks and JSON. A file becomes sheets of cells, and a sheet becomes tables."""
