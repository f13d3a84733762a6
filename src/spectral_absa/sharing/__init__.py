"""Handing a model on: to a folder, or to the Hub."""
