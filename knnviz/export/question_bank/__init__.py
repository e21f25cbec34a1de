"""Generated exercises as a question bank for Moodle or Canvas."""
