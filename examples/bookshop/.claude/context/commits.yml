# description: How to commit
# before: Bash(git commit*)

subject: imperative, at most 60 characters
body: says why
