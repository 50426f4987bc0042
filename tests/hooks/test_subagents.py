import re
import uuid

from tests.rig.chat import Answer, Chat, bytes_under

RULE = "migrations: reversible"


def test_a_subagent_gets_what_the_host_does_not_give_it(project):
    project.rule("db.yml", RULE)
    project.write("CLAUDE.md", "Use tabs.")
    chat = project.start_chat()
    general, explorer = chat.subagent().opening, chat.subagent(kind="Explore").opening
    assert (RULE in general.to_model, "Use tabs." in general.to_model) == (True, False)
    assert (RULE in explorer.to_model, "Use tabs." in explorer.to_model) == (True, True)
    assert chat.subagent(kind="fork").opening.to_model == ""


def test_its_task_and_its_type_choose_further_rules(project):
    project.rule("db.md", "About tables.", topics="schema")
    project.rule("review.md", "About reviews.", agents="reviewer")
    project.rule("main.md", "About delegating.", agents="main")
    chat = project.start_chat()

    def topics(answer):
        return [line[6:] for line in answer.to_model.split("\n") if line.startswith("About")]

    assert topics(chat.opening) == ["delegating."]
    assert topics(chat.subagent("Check the schemas.").opening) == ["tables."]
    assert topics(chat.subagent("Look it over.", "team:reviewer").opening) == ["reviews."]


def test_each_agent_has_its_own_ledger_and_clocks(project):
    project.rule("db.yml", RULE)
    project.rule("sql.md", "About SQL.", paths="*.sql")
    project.rule("commit.md", "About commits.", before="Bash(git commit*)")
    chat = project.start_chat()
    chat.prompt()
    busy, idle = chat.subagent(), chat.subagent()
    assert [RULE in busy.bash(times=60).to_model for _ in range(2)] == [False, True]
    for agent in (busy, idle, chat):
        assert agent.read("a.sql").to_model.count("===\n") == 1
        assert "About commits." in agent.before("Bash", command="git commit").held
    assert idle.event("SubagentStart").to_model == ""  # resumed
    assert RULE in idle.start("compact").to_model
    assert project.json("status")["interaction_count"] == 1


def test_the_subagent_trigger_has_a_switch(project):
    project.configure(triggers={"subagent": False})
    child = project.start_chat().subagent()
    assert child.opening.to_model + child.bash().to_model == ""


def test_a_key_in_a_task_is_not_written_down(project):
    key = "ghp_" + "a1B2" * 9
    project.rule("push.md", "About pushing.", topics="push")
    assert "About pushing." in project.start_chat().subagent(f"Push with {key}.").opening.to_model
    stored = bytes_under(project.state)
    assert (b"Push with" in stored, key.encode() in stored) == (False, False)


def test_the_plugins_own_agent_gets_the_reports(project):
    chat = project.start_chat()
    chat.prompts(2)
    sent = chat.subagent(kind="context-refresh:context-refresh").opening.to_model
    assert "Interaction 2. Next refresh at 20." in sent


def start(chat, task, kind="general-purpose"):
    """Start a subagent as the host does, which writes its task down only after the start event."""
    child = Chat(chat.project, chat.folder, chat.session)
    child.agent = {"agent_id": uuid.uuid4().hex, "agent_type": kind}
    name = f"{chat.session}/subagents/agent-{child.agent['agent_id']}.jsonl"
    child.transcript = chat.project.home / name
    child.opening = child.send("SubagentStart", child.payload("SubagentStart"))
    child.add_row("user", message={"content": task})
    child.land("SubagentStart", child.opening)
    return child


def test_parallel_subagents_of_one_type_get_their_own_rules_in_whatever_order_they_start(project):
    for name in "abc":
        project.rule(f"{name}.md", f"About {name}.", topics=f"topic{name}", paths=f"{name}.py")
    chat = project.start_chat()
    tasks = {n: chat.before("Agent", prompt=f"Work on topic{n}.").task for n in "abc"}
    for name in "cab":
        child = start(chat, tasks[name])
        assert tasks[name].startswith(f"Work on topic{name}.\n\n")
        assert re.findall(r"About (\w)", tasks[name] + child.opening.to_model) == [name]
        assert child.read(f"{name}.py").to_model == ""  # it is known to have the rule
        assert re.findall(r"About (\w)", child.start("compact").to_model) == [name]


def test_a_task_that_calls_for_nothing_is_left_as_it_is(project):
    project.rule("db.md", "About tables.", topics="schema")
    assert project.start_chat().before("Agent", prompt="Look it over.") == Answer()


def test_what_did_not_reach_a_subagent_with_its_task_comes_with_its_first_batch(project):
    project.rule("db.md", "About tables.", topics="schema")
    chat = project.start_chat()
    assert "About tables." in chat.before("Agent", prompt="Check the schema.").task
    child = start(chat, "Check the schema.")  # another hook's change to the call won
    assert ["About tables." in child.bash().to_model for _ in range(2)] == [True, False]
