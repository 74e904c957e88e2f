"""Accounts and signing in, and who sees, answers and hears of an approval."""
