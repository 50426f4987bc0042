"""Knowledge packs and agents' context contracts, as items."""
