"""`hunt`: look for wrong answers in random graphs."""
