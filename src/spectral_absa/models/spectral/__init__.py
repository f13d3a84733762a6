"""The spectral aspect classifier.

Niu et al., "Adaptive Structure Induction for Aspect-based Sentiment Analysis with Spectral
Perspective", Findings of EMNLP 2023.
"""
