"""Count a class's answers, and report them as receipts, a chart and a CSV file."""
