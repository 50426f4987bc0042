"""Doubtful matches, in which a section's own words decide."""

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
        ("add a sleep to the bash script before the curl call", []),
        ("how long do unsent readings stay in flash?", ["Storage"]),
        ("show a flash message on the settings page", []),
        ("the ADC value is noisy on the bench supply", ["Measuring"]),
        ("print the battery life in the bash script's json output", ["Power"]),
    ],
)
def test_the_rest_of_a_task_decides_the_sense_of_a_lone_keyword(sent, task, expected):
    assert sent(task) == expected


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("will we wear out that sector with so many erases?", ["Storage"]),
        ("what should I wear to the meeting?", []),
        ("calibrate the probe in water", ["Measuring"]),
        ("the sensor gives the wrong moisture at a low temperature", ["Measuring"]),
        ("the wrong moisture at a low temperature", []),
        ("rename the sensor folder", []),
    ],
)
def test_part_of_a_keyword_or_of_the_description_needs_backing(sent, task, expected):
    assert sent(task) == expected


def test_split_evidence_sends_both_sections(sent):
    assert set(sent("firmware: wake the board and clock, then erase a torn sector")) == {
        "Power",
        "Storage",
    }


def test_a_verb_joins_its_particle_in_any_tense(sent):
    assert sent("it rolled over") == ["Storage"]


def test_a_theme_is_not_them(shop):
    shop.pack_file("ui/a.md", "## Themes\nA\n## Icons\nB\n")
    assert shop.paths("--task", "add a dark theme") == ["ui/a.md#Themes"]
    assert shop.paths("--task", "delete them") == []
