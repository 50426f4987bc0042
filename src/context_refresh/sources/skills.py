"""The skills that the main agent has used, as the host's transcript shows them."""

from collections.abc import Sequence

from context_refresh.core.ledger import Ledger
from context_refresh.disk import pathnames, places, spelling
from context_refresh.events import MAIN
from context_refresh.model import Activation, HostLoads, Priority, Tier
from context_refresh.sources.protocol import Listing, Source
from context_refresh.sources.rules.files import Rules
from context_refresh.sources.rules.headers import Scope

SKILL = Tier(
    "skill",
    "Skills in use repeated:",
    place=15,
    label="skill in use (a reminder, not a request to run it again)",
    is_digested=True,
)
MOST_SKILLS = 5  # the latest; nothing says when the work that a skill was for has ended
_LONG_TOKENS = 5000
# A skill's own header says when the host offers it, which is nothing to us.
_SCOPE = Scope(
    activation=Activation.ALWAYS,
    agents=(MAIN,),
    priority=Priority.LOW,
    host_loads=HostLoads.ON_USE,
    paths=(),
    globs=(),
    topics=(),
    before=(),
    watch=(),
)


class Skills(Source):
    NAME = "skills"
    TIERS = (SKILL,)

    def items(self, ledger: Ledger, subfolders: Sequence[str]) -> Listing:
        if not ledger.loaded.skills:
            return Listing()
        rules = Rules(self.site.project, self.site.settings, self.site.reader)
        for file in sorted(ledger.loaded.skills):
            self._add(rules, file)
        return Listing(rules.items)  # a skill's faults are the host's to report

    def still_holds(self, name: str) -> bool:
        return True

    def _add(self, rules: Rules, file: str) -> None:
        settings, is_users = rules.settings, rules.is_in_user_folder(file)
        if not (settings.native or (is_users and settings.user_native)):
            return
        if is_users or rules.reader.admits(file):
            item = rules.add(SKILL, file, "unscoped", users_own=is_users, inherited=_SCOPE)
            if item and item.error:
                rules.withdraw(file)
            elif item:
                item.outlined = item.tokens > _LONG_TOKENS
        elif item := rules.add(SKILL, file, inherited=_SCOPE, given=file):
            item.activation, item.description = Activation.DESCRIBED, "a skill in use"
            item.note = "outside the project and your folder: named, not read"


def is_ours(file: str) -> bool:
    """Our own skills are commands, which are done with once they have been answered."""
    ours = pathnames.resolve(f"{places.plugin_root()}/skills")
    return spelling.within(pathnames.resolve(file), ours) is not None
