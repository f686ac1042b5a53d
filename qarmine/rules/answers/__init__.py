"""Answers to an analyst's question: amounts, weights, controls, changes, and estimates for rows."""
