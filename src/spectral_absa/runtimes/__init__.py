"""What runs a model besides plain torch: ONNX Runtime, and Ray for many processes."""
