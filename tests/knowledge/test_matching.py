"""Which matches send text, and which only point."""

import pytest

MANIFEST = """\
description: Firmware of the soil sensor
semantic_index:
  - {keywords: [sleep, battery life], file: a.md, sections: [Power]}
  - {keywords: [calibration, ADC, offset], file: a.md, sections: [Measuring]}
  - {keywords: [flash, wear levelling, rollover], file: a.md, sections: [Storage]}
"""
GUIDE = """\
## Power
The board draws four microamps in stop mode, and its clock wakes it every fifteen minutes. Switch
off the regulator first, since a floating pin costs more current than the rest. A cell lasts years.
## Measuring
Each probe is tried in dry air and in water at the factory. Moisture is interpolated between both
and corrected for temperature. Average sixteen samples and discard the earliest. Salt reads wet.
## Storage
Unsent readings are kept in external memory, oldest overwritten soonest. A sector survives ten
thousand erases, so never rewrite in place. Each entry has a checksum; a torn one is skipped.
"""


@pytest.fixture
def sent(shop):
    shop.pack_file("device/manifest.yaml", MANIFEST)
    shop.pack_file("device/a.md", GUIDE)
    return lambda task: [path.partition("#")[2] for path in shop.paths("--task", task)]


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("it draws 300 microamps during sleep, find the leak", ["Power"]),
        ("the ADC value is noisy on the bench supply", ["Measuring"]),
        ("print the battery life in the bash script's json output", ["Power"]),
    ],
)
def test_a_keyword_sends_its_section(sent, task, expected):
    assert sent(task) == expected


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("will we wear out that sector with so many erases?", "a.md:7-9 Storage"),
        ("calibrate the probe in water", "a.md:4-6 Measuring"),
        ("the wrong moisture at a low temperature", "a.md:4-6 Measuring"),
        ("what is the life of a cell?", "a.md:1-3 Power"),
    ],
)
def test_anything_less_is_a_pointer(shop, sent, task, expected):
    assert sent(task) == []
    assert shop.pointers(task)[0] == f".claude/knowledge/device/{expected}"


def test_a_needed_pack_sends_what_would_be_pointed_to(shop, sent):
    shop.agent("dev", "required: [device]")
    task = "the wrong moisture at a low temperature"
    assert shop.paths("--agent", "dev", "--task", task) == ["device/a.md#Measuring"]
    assert shop.paths("device", "--level", "2", "--task", "checksum") == ["device/a.md#Storage"]


def test_a_ranked_section_goes_without_its_subsections(shop):
    shop.pack_file("ops/a.md", "## One\nThe canary takes traffic.\n### Two\nB\n## Three\nC\n")
    assert shop.paths("ops", "--task", "canary traffic") == ["ops/a.md#One (opening)"]


def test_a_heading_is_not_named_by_a_task_that_other_sections_fit_better(shop):
    others = "".join(f"## Part {n}\nRotate the lockfile key {n} daily.\n" for n in range(3))
    rest = "".join(f"## More {n}\nNothing of note.\n" for n in range(9))
    shop.pack_file("ops/a.md", f"## Lockfile\nIt lists versions.\n{others}{rest}")
    assert shop.paths("--task", "explain the lockfile") == ["ops/a.md#Lockfile"]
    assert shop.paths("--task", "rotate the lockfile key daily") == []


def test_a_link_in_a_heading_is_not_part_of_its_name(shop):
    shop.pack_file("ops/a.md", "## [Sentry](https://example.test/sentry)\nA\n## Paging\nB\n")
    assert shop.paths("--task", "force traffic onto https") == []
    assert len(shop.paths("--task", "wire up sentry")) == 1


def test_a_verb_joins_its_particle_in_any_tense(sent):
    assert sent("it rolled over") == ["Storage"]


def test_a_theme_is_not_them(shop):
    shop.pack_file("ui/a.md", "## Themes\nA\n## Icons\nB\n")
    assert shop.paths("--task", "add a dark theme") == ["ui/a.md#Themes"]
    assert shop.paths("--task", "delete them") == []
