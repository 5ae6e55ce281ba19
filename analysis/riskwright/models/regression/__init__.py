"""Logistic and penalised regression, with their inference."""
