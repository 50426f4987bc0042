"""English words that say little about which knowledge a task needs."""

from __future__ import annotations

from context_refresh.text.words import stem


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

# A programmer says these every day in a sense of their own, so one alone proves nothing.
EVERYDAY = _stems("""
    access account action allocation api app application argument array assert async await bash
    batch behavior behaviour block boolean boundary branch browser bundle button call callback
    capture case class cli client clone closure column command comment commit compile compiler
    component config configuration console const constructor context control copy critical css
    custom data date debugger decorator default delete dependency development dict dictionary
    directory div doc docstring document documentation domain driver editor environment equality
    error eslint event evidence exchange export factory feature field file filter flag float flow
    folder font form format frame framework function git group handle hash header hold hook html id
    identity image import indent independence index input install installation int integer
    interface item iterator javascript js json jsx key label lambda language layer layout level
    lexer library limit line link lint linter list load local lock log loop main maintainability
    major map markdown match memory merge message method minor mock mode model module money name
    naming npm null number object open option order organization output package page parameter
    parser path performance permission pip plan pointer print process product prop purge push py
    pytest python query range rate react read readme rebase record recursion regex release repo
    repository request requirement reset response responsibility result return role root round
    route row scope script search server service session set setting setup sh shell signature size
    snippet sort source space stack state status stdout store stream string style support svg
    switch syntax system table tag target template terminal testability text thread throttle time
    title token tool traceback track tree ts tsx tuple type typescript typo undefined unit user
    validation value variable venv version view vim void watch window zone
""").union(VAGUE)
