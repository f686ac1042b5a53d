"""Step 4: the tests that a rule must pass, corrected for all the rules that could be tried."""
