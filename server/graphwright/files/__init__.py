"""Stores the bytes of files, and knows what refers to each."""
