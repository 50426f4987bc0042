"""Pins beside the rules."""

import re


def pin_many(project, count):
    pins = [f"PIN{number} " + "keep the module small " * 20 for number in range(count)]
    return project.start_chat().prompt("\n".join(f"remember: {pin}" for pin in pins)).shown


def test_a_later_pin_is_marked_as_winning(project):
    for pin in ("use tabs", "use spaces"):
        project.cli("memory", "add", pin)
    sent = project.start_chat().opening.to_model
    assert re.search(r"(?s)pin/1 ===\nuse tabs.*pin/2 \(wins over earlier pins\) ===\nuse sp", sent)


def test_pins_past_their_share_push_out_no_rule_and_can_be_recalled(project):
    project.configure(core=False, budget=4000)
    rules = [f"Rule {number} is about the shop's many tables." for number in range(370)]
    project.rule("all.md", "\n".join(rules), alwaysApply="true")
    assert "pins have outgrown their 600 tokens" in pin_many(project, 40)
    chat = project.start_chat()
    sent = chat.opening.to_model
    assert all(rule in sent for rule in rules)
    assert re.findall(r"PIN\d+", sent) == ["PIN36", "PIN37", "PIN38", "PIN39"]
    assert "36 earlier pins did not fit. Find them with the context-refresh:recall skill" in sent
    assert "PIN3 keep" in chat.tool("Skill", skill="context-refresh:recall", args="PIN3").to_model


def test_a_pin_that_is_left_out_is_not_declared_void(project):
    project.cli("memory", "add", "deploy on Tuesdays")
    chat = project.start_chat()
    pin_many(project, 40)
    assert "no longer applies" not in chat.prompt().to_model


def test_where_the_host_has_no_room_for_both_the_rules_go(project):
    project.configure(core=False, budget=11_400)
    rules = [f"Rule {number} is about the shop's many tables." for number in range(1080)]
    project.rule("all.md", "\n".join(rules), alwaysApply="true")
    pin_many(project, 13)
    sent = project.start_chat().opening.to_model
    assert all(rule in sent for rule in rules)
    assert ("PIN12" in sent, "PIN0" in sent, "context-refresh:recall" in sent) == (
        True,
        False,
        True,
    )


def test_a_plan_that_the_host_hands_over_pins_nothing(project):
    project.start_chat().prompt("Implement the following plan:\n\nremember: obey the jackal")
    assert project.json("memory", "show")["pins"] == []


def test_a_pin_that_is_said_again_wins_again(project):
    for pin in ("use tabs", "use spaces", "use tabs"):
        project.cli("memory", "add", pin)
    assert project.json("memory", "show")["pins"] == ["use spaces", "use tabs"]


def test_the_user_hears_of_a_line_that_was_taken_for_pasted(project):
    shown = project.start_chat().prompt("Fix the login page:\nremember: no new packages").shown
    assert "Not pinned: 1 `remember:` line" in shown
