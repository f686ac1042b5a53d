"""Frequent itemsets and their rules, for Apriori, Eclat and FP-growth."""
