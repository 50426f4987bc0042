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
    project.start_chat().before("Agent", prompt=f"Push with {key}.")
    stored = b"".join(file.read_bytes() for file in project.state.rglob("*.json"))
    assert (b"Push with" in stored, key.encode() in stored) == (True, False)


def test_the_plugins_own_agent_gets_the_reports(project):
    chat = project.start_chat()
    chat.prompts(2)
    sent = chat.subagent(kind="context-refresh:context-refresh").opening.to_model
    assert "Interaction 2. Next refresh at 20." in sent
