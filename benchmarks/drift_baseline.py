"""The baseline hook: repeats CLAUDE.md, as it is now, with every Nth prompt.

Usage: drift_baseline.py N COUNTER_FILE
"""

import json
import os
import sys
from pathlib import Path


def main(argv):
    every, counter = int(argv[0]), Path(argv[1])
    sys.stdin.read()
    count = int(counter.read_text()) + 1 if counter.exists() else 1
    counter.write_text(str(count))
    if count > 1 and count % every == 0:  # at the first prompt the host has just loaded it
        rules = Path(os.environ["CLAUDE_PROJECT_DIR"], "CLAUDE.md").read_text()
        reply = {"hookEventName": "UserPromptSubmit", "additionalContext": rules}
        print(json.dumps({"hookSpecificOutput": reply}))


if __name__ == "__main__":
    main(sys.argv[1:])
