"""The report's figures. Each is drawn on a `Sheet` at its printed size, and laid out by arithmetic.

A sheet becomes SVG for the page, where it follows the theme, and PDF and PNG through matplotlib.
"""
