"""Graphs that are made at run time: what they may use, how they are checked, and how a model writes one."""
