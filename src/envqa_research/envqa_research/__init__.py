"""The two papers' benchmarks, and the evaluation and training of answerers."""
