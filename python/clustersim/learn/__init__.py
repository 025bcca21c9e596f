"""Trainers of learned policies and predictors. They need the extra `learn`."""
