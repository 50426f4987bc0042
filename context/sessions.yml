# Keep the task's state current
track: the goal, decisions (with reasons), next steps
where: the task list, or the project's own notes if it keeps any; create no file for this unasked
update: after a decision, a finished step or a change of goal
resuming: after a break or compaction, check these against the files → then go on
