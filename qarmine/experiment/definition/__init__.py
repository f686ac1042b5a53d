"""What the user asks for: the experiment file, or the same as a dict."""
