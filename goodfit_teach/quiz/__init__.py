"""Exams from the question bank: on paper, and for Canvas and Moodle."""
