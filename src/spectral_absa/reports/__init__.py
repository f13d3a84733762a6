"""What a file of results says as a whole: a summary table, and a page to explore it."""
