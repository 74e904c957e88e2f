"""Signing in through an OpenID Connect provider, and what its groups give here."""
