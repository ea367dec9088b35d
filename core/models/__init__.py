"""Scikit-learn estimators in one visible registry."""
