"""Seeded exercises, their hints, and a student's progress. Every answer is computed, not stored."""
