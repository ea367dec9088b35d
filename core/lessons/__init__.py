"""Guess-then-reveal lessons: their files, their exercises, their worksheets and the links that a class follows."""
