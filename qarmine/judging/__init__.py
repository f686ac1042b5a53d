"""What a whole run is worth, from the texts and counts of its rules."""
