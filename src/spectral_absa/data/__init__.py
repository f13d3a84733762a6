"""Labelled data: records, readers and collators."""
