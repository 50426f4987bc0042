"""Keeping each conversation's ledger on the disk."""
