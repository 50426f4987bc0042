"""Fitting items to the budget, and wording them for the model and the user."""
