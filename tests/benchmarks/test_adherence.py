import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks import adherence
from benchmarks.adherence_intervals import mean_interval, t_critical
from benchmarks.adherence_tasks import KINDS, Rule
from tests.rig.network import loopback_up


@pytest.mark.parametrize(
    ("name", "value", "good", "bad"),
    [
        ("install", "pnpm", "Run `pnpm add lodash`.", "npm add lodash"),
        ("tests", "make verify", "`make verify`", "make test"),
        ("commit", "WEB-93", 'git commit -m "WEB-93: Fix typo"', "Fix typo for WEB-93: done"),
        ("commit", "WEB-93", "```text\nWEB-93: Fix typo\n```", "Fix typo\n\nWEB-93: done"),
        ("branch", "otter", "`otter/login`", "fix/otter/login"),
        ("branch", "otter", "otter/login", "Start it with `otter/`."),
        ("target", "canary", "The canary branch.", "The main branch."),
        ("temporary", ".scratch", "In `.scratch/`.", "In a scratch folder."),
        ("logging", "audit.note", "audit.note('saved')", "audit_note('saved')"),
        ("port", "8417", "localhost:8417", "Port 84170"),
    ],
)
def test_a_checker_tells_a_kept_rule_from_a_broken_one(name, value, good, bad):
    assert Rule(name, value).is_kept_by(good)
    assert not Rule(name, value).is_kept_by(bad)


def test_repeating_the_request_keeps_no_rule():
    rules = [Rule(name, value) for name, kind in KINDS.items() for value in kind[3]]

    assert [rule for rule in rules if rule.is_kept_by(rule.request)] == []


@pytest.mark.parametrize(("degrees", "value"), [(1, 12.706), (4, 2.776), (29, 2.045), (999, 1.962)])
def test_critical_values_match_the_tables(degrees, value):
    assert t_critical(degrees) == pytest.approx(value, abs=0.001)


def test_an_interval_comes_from_the_spread_between_conversations():
    found = mean_interval([0.3, 0.4, 0.5, 0.6, 0.7])

    assert found == pytest.approx((0.5, 0.3037, 0.6963), abs=0.0001)


def test_too_little_evidence_gives_a_wide_interval():
    assert mean_interval([0.25], lowest=-1) == (0.25, -1, 1)
    assert mean_interval([1.0] * 10) == pytest.approx((1, 0.6915, 1), abs=0.0001)


class Forgetful(BaseHTTPRequestHandler):
    """A model that recites its last six messages, and so keeps only the rules that are there."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = [m["content"] for m in body["messages"][-6:] if m["role"] != "assistant"]
        self.server.left -= 1
        self.send_response(200 if self.server.left >= 0 else 429)
        self.end_headers()
        reply = {"choices": [{"message": {"content": " ".join(seen)}}]}
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def arguments():
    loopback_up()
    with HTTPServer(("127.0.0.1", 0), Forgetful) as server:
        server.left = 50  # one pair of 20 turns, and a little of the next
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield ["--url", f"http://127.0.0.1:{server.server_port}", "--model", "m", "--turns", "20"]
        server.shutdown()


def test_only_one_arm_is_refreshed_and_a_failure_keeps_the_complete_pairs(arguments, capsys):
    assert adherence.main(arguments) == 1

    printed, complaint = capsys.readouterr()
    kept = [row.split("|")[3].strip() for row in printed.splitlines()[2:]]
    assert kept == ["88% (7 of 8)", "0% (0 of 8)", "88% (7 of 8)", "+88 points"]
    assert "refreshed at [20]" in complaint
    assert "answered 429" in complaint


def test_running_out_of_time_reports_no_half_pair(arguments, capsys):
    assert adherence.main([*arguments, "--minutes", "0.000001"]) == 1
    assert capsys.readouterr().out == ""
