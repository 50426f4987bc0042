# Bookshop conventions

stack: Python, PostgreSQL
money: integer cents, never floats
tests: every fix comes with a test that failed before it
