"""Outlines: what a question about a long period needs of the poses and the readings, in far fewer entries.

An outline is a function of one quarter of an hour's records and of nothing else, so a memory can keep it until one of
those changes. Whatever depends on other times, on coverage or on the question is left to the engine. Since outlines are
stored, their columns and their thresholds are part of the memory's format.
"""
