"""The pages on which staff work together. Their verbs are in `editorial.teamwork`."""
