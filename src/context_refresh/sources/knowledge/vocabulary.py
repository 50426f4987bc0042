"""English words that say little about which knowledge a task needs."""

from __future__ import annotations

from context_refresh.sources.knowledge.cues import stem


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


# They carry no subject at all.
FILLER = _stems("""
    a about after again all also am an and another any anything are around as at away back be
    because been before being both but by can cant could did didnt do does doesnt doing done dont
    down each else even ever every everything few first for from get give go goes going gone got
    had has have he hello her here hey hi him his how i if im in instead into is isnt it its ive
    just keep know last least less let lets like look lot made make many may maybe me might more
    most much must my need never new next no none not nothing now of off ok okay old on once one
    only or other our out over own please put really right same see she should since so some
    someone something still stuff such sure take tell than thank that thats the their them then
    there theres these they thing think this those through to too try two under until up us use
    using very via vs want was way we well were what whatever when where whether which while who
    why will with without work would yes yet you your
""")

# What any task asks for. A task made of these alone is unclear.
VAGUE = _stems("""
    add ahead begin better bit build carry change check clean code continue create explain finish
    fix help implement improve investigate issue job problem proceed project remove report review
    run show start task test update usual write
""")

# How documents are arranged. A heading made of these alone names no subject.
STRUCTURAL = _stems("""
    advanced appendix approach basic benefit best characteristic checklist common comparison
    concept conclusion consideration content convention core description design detail example faq
    further general guidance guide guideline implementation important intro introduction misc
    mistake note overview part pattern pitfall point practice principle purpose quick readme
    reading reference related resource rule section standard step structure summary tip todo topic
    understand usage
""")

# The mechanics of programs and tools: signs that an everyday word has its everyday sense.
MECHANICS = _stems("""
    argument array assert async await bash boolean branch browser bundle button cli clone closure
    comment commit compile compiler console const css debugger decorator dict dictionary directory
    div docstring editor eslint float folder font function git html indent int integer iterator
    javascript js json jsx lambda lexer lint linter list loop markdown mock npm null parameter
    parser pip pointer print prop push py pytest python react readme rebase recursion regex script
    sh shell snippet stdout string svg syntax terminal traceback ts tsx tuple typescript typo
    undefined variable venv vim
""")

# A programmer says these every day in a sense of their own, so one alone proves nothing.
EVERYDAY = _stems("""
    access account action allocation api app application batch behavior behaviour block boundary
    call callback capture case class client column command component config configuration
    constructor context control copy critical custom data date default delete dependency
    development doc document documentation domain driver environment equality error event evidence
    exchange export factory feature field file filter flag flow form format frame framework group
    handle hash header hold hook id identity image import independence index input install
    installation interface item key label language layer layout level library limit line link load
    local lock log main maintainability major map match memory merge message method minor mode
    model module money name naming number object open option order organization output package
    page path performance permission plan process product purge query range rate read record
    release repo repository request requirement reset response responsibility result return role
    root round route row scope search server service session set setting setup signature size sort
    source space stack state status store stream style support switch system table tag target
    template testability text thread throttle time title token tool track tree type unit user
    validation value version view void watch window zone
""").union(VAGUE, MECHANICS)
