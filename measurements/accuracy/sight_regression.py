"""Logistic regression, with its design chosen by nested leave-one-episode-out."""

from dataclasses import dataclass

import numpy as np

DESIGNS = (("match",), ("match", "length"), ("match", "cosine"), ("match", "length", "cosine"))


@dataclass
class Regression:
    """Each array has a value for each question. `among` marks the questions that may be used."""

    features: dict[str, np.ndarray]
    truth: np.ndarray
    weights: np.ndarray
    episodes: list[frozenset[str]]  # a joined memory has several

    def nested(self):
        """Each question's probability, by the design that does best on the other episodes, fitted on those."""
        probabilities = np.zeros(len(self.truth))
        for own, others in self._folds():
            design = max(DESIGNS, key=lambda design: self.share_right(design, others))
            probabilities[own] = _sigmoid(self._columns(design)[own] @ self.fit(design, others))
        return probabilities

    def share_right(self, design, among):
        """Leaving out one episode at a time."""
        is_right = np.zeros(len(self.truth), bool)
        for own, others in self._folds():
            if (own & among).any():
                is_right[own] = (self._columns(design)[own] @ self.fit(design, others & among) > 0) == self.truth[own]
        return np.average(is_right[among], weights=self.weights[among])

    def fit(self, design, among):
        """By Newton's method. The bias is last."""
        x, truth, weights = self._columns(design)[among], self.truth[among], self.weights[among]
        w = np.zeros(x.shape[1])
        for _ in range(10):
            p = _sigmoid(x @ w)
            w -= np.linalg.solve((x.T * weights * p * (1 - p)) @ x, x.T @ (weights * (p - truth)))
        return w

    def _columns(self, design):
        return np.column_stack([*(self.features[name] for name in design), np.ones(len(self.truth))])

    def _folds(self):
        for left_out in set(self.episodes):
            own = np.array([each == left_out for each in self.episodes])
            yield own, np.array([each.isdisjoint(left_out) for each in self.episodes])


def _sigmoid(x):
    return 1 / (1 + np.exp(-x))
