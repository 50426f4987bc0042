# Compact YAML format guide
reading: rule files are shorthand, not strict YAML; read them for meaning
key: the topic; its value is the rule
nesting: a nested rule applies within its parent
"a, b": each of them
"a → b": a, then b
"a > b": prefer a
"(text)": a condition or a reason
never, always, must: firm; prefer: a default
