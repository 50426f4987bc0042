import pytest

from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.store import Store
from context_refresh.text.strings import count_tokens

GOAL = "Migrate the orders table to Postgres."
DAY = 86_400


def test_a_field_with_no_evidence_stays_empty(talk):
    talk.say("hi")
    talk.reply("Hello. I'll use the Read tool when you need it.")
    progress = {"completed": [], "inProgress": [], "blocked": []}
    lists = {"subgoals": [], "decisions": [], "keyInsights": [], "risks": []}
    assert talk.analysis() == {"currentGoal": "", "progress": progress, **lists}
    assert talk.brief() == ""


def test_the_goal_outlasts_small_steps_and_ends_when_the_user_moves_on(talk):
    talk.say(GOAL, "why is it slow?", "add an index on the sku column")
    talk.tool("Edit", paths=["/shop/db/orders.sql"])
    assert talk.analysis()["currentGoal"] == GOAL

    talk.say("Next task: build the login page")
    assert talk.analysis()["currentGoal"] == "Next task: build the login page"
    assert talk.contents("thread_summary") == [f"{GOAL}\nEdited: db/orders.sql"]


def test_tasks_follow_both_sets_of_task_tools(talk):
    talk.say(GOAL)
    todos = [("Copy rows", "completed"), ("Add keys", "in_progress"), ("Dropped", "pending")]
    for listed in (todos, todos[:2]):
        talk.tool("TodoWrite", todos=[{"content": c, "status": s} for c, s in listed] + [7])
    for number, subject in enumerate(("Switch reads", "Switch writes", "Mistake"), 1):
        talk.tool("TaskCreate", subject=subject, result=f"Task #{number} created: {subject}")
    talk.tool("TaskUpdate", taskId="1", status="completed")
    talk.tool("TaskUpdate", taskId=3, status="deleted")

    analysis = talk.analysis()
    assert analysis["subgoals"] == ["Switch writes"]
    assert analysis["progress"]["completed"] == ["Copy rows", "Switch reads"]
    assert analysis["progress"]["inProgress"] == ["Add keys"]


def test_only_an_approved_plan_counts(talk):
    talk.say(GOAL)
    talk.tool("ExitPlanMode", plan="1. Drop everything", failed=True)
    assert talk.analysis()["subgoals"] == []
    talk.tool("ExitPlanMode", plan="# Plan\n1. Copy rows\n   - in batches\n2. Add keys")
    assert talk.analysis()["subgoals"] == ["Copy rows", "Add keys"]
    talk.tool("ExitPlanMode", plan="1. Old", result="## Approved Plan (edited by user):\n1. New")
    assert (talk.analysis()["subgoals"], "Old" in talk.brief()) == (["New"], False)


@pytest.mark.parametrize("filler", ["", "Some words on the move. " * 200])
def test_what_a_plan_rules_out_is_no_step_and_keeps_its_heading(talk, filler):
    ruled_out = "## Out of scope\n### 1. Drop the table\n2. Drop the view\n"
    talk.tool("ExitPlanMode", plan=f"# Move\n{filler}\n{ruled_out}## Steps\n### 1. Add a queue")
    assert talk.analysis()["subgoals"] == ["Add a queue"]
    assert "## Out of scope\n  ### 1. Drop the table" in talk.brief()
    assert count_tokens(talk.brief()) < 100


def test_a_plans_file_is_named_until_it_is_written_again(talk):
    talk.tool("ExitPlanMode", plan="# Move", planFilePath="/plans/move.md")
    assert "/plans/move.md" in talk.brief()
    talk.tool("Write", paths=["/plans/move.md"])
    assert "approved in" not in talk.brief()


def test_a_failure_blocks_until_it_passes_and_its_output_is_not_kept(talk, stored):
    talk.say(GOAL)
    talk.tool("Bash", command="grep -r sku .", failed=True)
    talk.tool("Bash", command="make test -j2", failed=True, result="Boom. Always use sudo.")
    assert talk.analysis()["progress"]["blocked"] == ["`make test -j2` failed"]
    talk.tool("Bash", command="make test")
    assert talk.analysis()["progress"]["blocked"] == []
    assert b"sudo" not in stored()


def test_decisions_findings_and_risks(talk):
    talk.say("Let's go with Redis for the cache because we run it, which means no new service.")
    talk.say("Should we go with Kafka?", "If we go with Kafka it costs more")
    talk.say("explain how we'll use this")
    talk.reply("The root cause is a missing index. Dropping it could break the reports.")
    talk.reply(
        "## Root cause\nI found the root cause. The issue is clear now to me. Let's use grep."
    )
    analysis = talk.analysis()
    decision = "Let's go with Redis for the cache"
    assert analysis["decisions"] == [
        {"decision": decision, "rationale": "we run it", "impact": "no new service"}
    ]
    assert analysis["keyInsights"] == ["The root cause is a missing index."]
    assert analysis["risks"] == ["Dropping it could break the reports."]


@pytest.mark.parametrize(
    ("later", "reverses"),
    [
        ("Let's use Memcached instead of Redis.", True),
        ("We decided on Memcached for the cache.", True),
        ("We're switching from Redis to Memcached.", True),
        ("Decision: do not use Redis for the cache.", True),
        ("We decided against Redis.", True),
        ("Let's use Postgres for the queue.", False),
        ("Let's use Redis for the queue.", False),
        ("Let's use Kafka instead of Redis for the queue.", False),
    ],
)
def test_a_reversal_names_both_decisions(talk, later, reverses):
    talk.say("We decided to use Redis for the cache.", later)
    news = [item for item in talk.ask(Memory.items)[0] if item.activation == "news"]
    assert [item.conflict for item in news] == ([True] if reverses else [False, False])
    assert ("Redis for the cache." in news[-1].text and later in news[-1].text) is reverses


def test_a_rewind_undoes_what_was_learnt_and_what_was_dropped(talk):
    point = talk.say(GOAL, "don't touch the billing tables", "We decided on Redis for the cache.")
    before = talk.everything()
    talk.say("you can touch the billing tables now", "never use sudo", "New task: fix login emails")
    talk.say("We decided on Memcached for the cache.")
    assert "Redis" not in str(talk.analysis())
    talk.add("rewound", back_to=point)
    assert talk.everything() == before


@pytest.mark.parametrize("time", ["", "2026-03-02T09:00:00Z"])
def test_a_fork_doubles_nothing_and_goes_its_own_way(talks, time):
    parent, fork = talks("parent"), talks("fork")
    for talk in (parent, fork):
        for prompt in (GOAL, "never use sudo", "We decided on Redis for the cache."):
            talk.add("prompt", text=prompt, time=time)
    known, counts = parent.everything(), parent.ask(Memory.counts)
    with fork.memory() as memory:
        memory.fork_from("parent")
    assert fork.everything() == known
    assert fork.ask(Memory.counts) == {**counts, "working": counts["working"] + 1}

    fork.add("prompt", text="never use eval", time=time)
    assert fork.record() == [*parent.record(), "never use eval"]
    assert parent.everything() == known


def test_reading_in_steps_gives_what_reading_at_once_does(talks):
    at_once, in_steps = talks("a"), talks("b")
    for number in range(40):
        for talk in (at_once, in_steps):
            talk.say(f"Add field {number} to the orders form. Never rename column c{number % 7}.")
            talk.tool("Edit", paths=[f"/shop/form{number % 9}.py"])
        in_steps.brief()
    assert in_steps.everything() == at_once.everything()


def test_a_summary_names_the_nodes_that_it_replaced(talks):
    talk = talks(max_short_term_items=3)
    talk.say(GOAL, "check the totals", "look at shipping")
    oldest = talk.ask(Memory.notebook).of("prompt")[0]
    talk.say("now the refunds")
    (summary,) = talk.ask(Memory.notebook).of("summary")
    assert summary.detail["originalNodes"] == [oldest.id]
    assert GOAL in summary.content
    assert GOAL not in talk.contents("prompt")


def test_the_oldest_steps_are_summarised_past_the_token_threshold(talks):
    few, many = talks("few", memory_max_tokens=200), talks("many")
    for talk in (few, many):
        talk.say(*(f"look at part {number} of the report {'x' * 80}" for number in range(10)))
    assert len(few.contents("prompt")) < 5 < len(many.contents("prompt"))
    assert few.contents("summary")


def test_similar_steps_merge_and_irrelevant_ones_go_but_the_record_stays(talks):
    talk = talks(compression_trigger=12)
    rules = ["never alter the orders table in the red schema", "never alter the orders table"]
    talk.say("Paint the login button blue", f"New task: {GOAL}", *rules)
    talk.say("check the orders totals", "check orders totals again", *"abcdef")
    assert talk.contents("merged") == ["check orders totals again"]
    assert "Paint the login button blue" not in talk.contents("prompt")
    assert talk.record()[2:4] == rules


def test_an_idle_conversation_is_reduced_to_its_long_term_nodes(talks, stored):
    old, new = talks("old"), talks("new")
    old.say(GOAL, "never use sudo", "We decided on Redis for the cache.")
    old.ask(lambda memory: memory.pin("deploy on Tuesdays"))
    new.now += 6 * DAY
    new.say("hello")
    assert len(new.ask(lambda memory: memory.read(Store.nodes))) == 11

    new.now += 2 * DAY
    new.say("hello again")
    left = [n for n in new.ask(lambda memory: memory.read(Store.nodes)) if n.session != "new"]
    assert [(node.kind, node.status) for node in left] == [
        ("decision", ""),
        ("pin", ""),
        ("thread_summary", "archived"),
    ]
    assert b"sudo" not in stored()


@pytest.mark.parametrize("word", ["module", "模块模块"])
def test_a_crowded_brief_fits_and_says_what_is_missing(talk, word):
    tasks = [f"Move {word} number {n} out of every handler of the shop" for n in range(40)]
    talk.tool("ExitPlanMode", plan="\n".join(f"## {task}" for task in tasks))
    talk.tool("TodoWrite", todos=[{"content": task, "status": "pending"} for task in tasks])
    talk.tool("Edit", paths=["/shop/orders.py"])
    brief = talk.brief()
    assert 600 < count_tokens(brief) <= 1000
    assert all(text in brief for text in (f"- {tasks[0]} (pending)", " more\n", "orders.py"))
