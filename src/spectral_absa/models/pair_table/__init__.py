"""The dual-encoder triplet extractor.

Jing et al., "Seeking Common but Distinguishing Difference, A Joint Aspect-based Sentiment Analysis
Model", EMNLP 2021.
"""
