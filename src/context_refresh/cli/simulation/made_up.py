"""A conversation of equal turns."""

from typing import NamedTuple

from context_refresh.cli.simulation.run import Result, Run, Setup, scratch_folder
from context_refresh.events import AfterTools, How, Prompt, Start
from context_refresh.model import ToolCall


class Shape(NamedTuple):
    prompts: int
    tools_per_prompt: int
    seconds_per_prompt: int
    tokens_per_prompt: int


def play_made_up(setup: Setup, shape: Shape) -> Result:
    share, rest = divmod(shape.tokens_per_prompt, shape.tools_per_prompt + 1)
    calls = [ToolCall("Bash", {"command": "true"})]
    with scratch_folder():
        run, began = Run(setup), 1.0
        run.play(Start(run.origin, How.STARTUP), began)
        for number in range(1, shape.prompts + 1):
            now = began + number * shape.seconds_per_prompt
            run.play(Prompt(run.origin._replace(added_tokens=share + rest), ""), now)
            for _ in range(shape.tools_per_prompt):
                run.play(AfterTools(run.origin._replace(added_tokens=share), calls), now)
        return run.result(shape.prompts * shape.tokens_per_prompt)
