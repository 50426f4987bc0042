"""A long CLAUDE.md as people write them: a few rules among many notes."""

RULES = [
    "- Never edit a migration that has been merged.",
    "- Always wrap errors with the name of the call.",
    "- Prefer a table of cases to repeated tests.",
]
COMMITTING = "## Before every commit\nRun these, or the build fails:\n```sh\nmake tidy\n```"


def notes(subject, count=40):
    lines = (f"- `{subject}/part{n}.go` - the {subject} table, shard {n}" for n in range(count))
    return "\n".join([f"## The {subject} package", *lines])


def handbook(*more):
    subjects = ("billing", "search", "mail", "audit", "export", "import", "queue", "login")
    rules = "\n".join(["## Conventions", *RULES])
    described = [notes(subject) for subject in subjects]
    return "\n\n".join(["# Shop", *described[:4], rules, COMMITTING, *more, *described[4:]]) + "\n"
