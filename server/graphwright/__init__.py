"""Graphwright's server. The command line and the HTTP API are public; these modules are private."""
