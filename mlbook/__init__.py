"""The numerical core, labs and exercises of a first course in machine learning.

Import the modules that you need: `from mlbook import datasets, regression`.
"""
