"""A whole file through a pipeline: resumable, and with nothing lost."""
