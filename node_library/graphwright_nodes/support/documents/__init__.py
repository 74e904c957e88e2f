"""Reads documents as Markdown or as rows. Exports copy this code, so each top-level name is unique."""
