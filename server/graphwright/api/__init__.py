"""Thin routes and socket handlers, a module for each resource."""
