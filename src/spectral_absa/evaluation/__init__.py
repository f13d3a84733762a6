"""How good a model is on labelled records: scores, lists of mistakes, and calibration."""
