# Commit conventions
applies: when you commit or open a pull request
attribution: none (no Co-Authored-By or "Generated with" lines)
style: follow the repository's history; a short subject, a body that says why
message: |
  pass it through a quoted HEREDOC, so that the shell expands nothing:
  git commit -F - <<'EOF'
  Subject

  Why.
  EOF
