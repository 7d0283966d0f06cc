"""Fitted models: arrays in, arrays out."""
