"""The report's figures. Each is drawn at its printed size, and laid out by arithmetic, since
matplotlib's layout engines take longer than the drawing."""
