"""Cooperative scheduling and cancellation of long computations."""
