"""The figures with which a rule answers a question or is compared with an earlier table."""

ANSWERS = {
    "rows": "With weights: the number of rows that the rule applies to.",
    "mean": "The number's mean in the rule's rows.",
    "other_mean": "Its mean in the other rows.",
    "mean_low": "The low end of the mean's 95% interval.",
    "mean_high": "The high end of that interval.",
    "excess": "What the rule's rows total beyond the others' mean: x · (mean − other_mean).",
    "difference": "The rate or mean less that of the other rows, or how that gap changed.",
    "adjusted_difference": "The same, among rows that are otherwise alike.",
    "adjusted_low": "The low end of its 95% interval.",
    "adjusted_high": "The high end of that interval.",
    "standard_error": "Of the adjusted difference, or else of the plain one.",
    "reversed_by": "A column within which the difference turns round or vanishes.",
    "within": "The rate or mean in the rule's rows, at one mix of that column.",
    "other_within": "The same in the other rows.",
}
