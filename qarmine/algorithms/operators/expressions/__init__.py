"""Boolean expressions over items, and their fitness and archive, for NGEP and GAAA."""
