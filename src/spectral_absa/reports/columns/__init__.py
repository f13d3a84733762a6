"""The columns that a report reads: dates and ratings."""
