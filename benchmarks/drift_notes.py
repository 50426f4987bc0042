"""A large CLAUDE.md: the drift benchmark's rules, among notes that ask nothing of the agent."""

from benchmarks.drift_workloads import AREAS, rules_on

OPENING = """\
# Shop

This repository holds the storefront and the services behind it. They began as one application, and
still share a database cluster and a deployment pipeline.

"""
NOTES = """\
### How {area} works

The {area} service is a Python application behind the gateway, on port {port}. A request passes
through authentication and validation, and then reaches a handler, which opens one transaction for
the whole of its work. Slow work goes to a queue, where a pool of workers picks it up.

It was split from the monolith in release {release}, and some of its tables still have their old
names. Most of its traffic comes from {peer}, in bursts around noon and in the early evening. Reads
outnumber writes by about {ratio} to one, so a replica answers the list pages.

- `{area}/api.py` has the routes and the schemas of their requests and responses.
- `{area}/service.py` has the domain logic, and is the largest module of the package.
- `{area}/repository.py` maps rows to records, and holds the queries behind the list pages.
- `{area}/events.py` publishes to the bus, from an outbox table that a relay drains.
- **Caching**: single records stay in Redis for {ratio} minutes, and a write evicts them.

### The data of {area}

| Table | Holds | Rows |
|---|---|--:|
| `{area}_records` | The current state of each record, with its owner | {ratio} million |
| `{area}_history` | Every earlier state, partitioned by month | {port} thousand |
| `{area}_outbox` | Events that the relay has yet to publish | a few hundred |

A record starts as a draft, becomes active once {peer} has confirmed it, and is archived after two
years. A nightly job copies the archived ones to the warehouse, where the dashboards read them.

```
gateway -> {area}.api -> {area}.service -> {area}.repository -> postgres
                                 |
                                 +-> outbox -> relay -> bus -> {peer}
```

### Running {area}

Production has three instances in each of two regions, and staging has one. The settings come from
the environment, and their defaults suit a laptop. The health check reports the database, the cache
and the age of the oldest event in the outbox, which is usually below a second.

The last incident was a slow migration that locked the history table for {ratio} minutes. Since
then, the pipeline has timed each migration against a copy of production.

"""


def _notes_by_area() -> dict[str, str]:
    areas = [area for pair in AREAS.values() for area in pair]
    return {
        area: NOTES.format(
            area=area, peer=areas[n - 1], port=8010 + 10 * n, release=f"2.{n}", ratio=12 + 3 * n
        )
        for n, area in enumerate(areas)
    }


def notes() -> str:
    return OPENING + "".join(_notes_by_area().values())


def large_file() -> str:
    return OPENING + "".join(rules_on(area) + text for area, text in _notes_by_area().items())
