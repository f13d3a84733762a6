"""Faster ways to run a model on a CPU: ONNX graphs, int8, and the right number of threads."""
