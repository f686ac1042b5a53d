"""Step 5: choosing the rules one by one, and putting them into words."""
