"""The question bank, which serves both practice in the lectures and exams."""
