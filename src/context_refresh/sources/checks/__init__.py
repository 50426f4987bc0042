"""Checks: reading them, wording a hold, and drafting them from prose."""
