"""Rule sets: the referee that recounts them, and their written forms."""
