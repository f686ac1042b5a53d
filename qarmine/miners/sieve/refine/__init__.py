"""Step 3: growing rules on what an outcome's earlier rules leave unexplained."""
