"""Paths and files, as each system has them."""
