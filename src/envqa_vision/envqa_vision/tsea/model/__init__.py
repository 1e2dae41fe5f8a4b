"""Temporal Segmentation and Event Attention networks (Gao et al., 2021)."""
