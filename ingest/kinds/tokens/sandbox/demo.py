"""The demo's content token: guides for club players, under three rules, with invented offers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ingest.kinds.tokens.sandbox.guides import Guide, GuideSection
from ingest.kinds.tokens.sandbox.service import Tokens
from ingest.sandbox.demo import Demo

FICTION = "This guide is fiction from the sandbox: its brands, places and offers are invented."
OFFERS = {
    "Kit": {
        "Kestrel": "https://kestrel-rackets.example/try",
        "Marlow Strings": "https://marlow-strings.example/restring",
    },
    "Coaching": {"Baseline Academy": "https://baseline-academy.example/first-lesson"},
    "Travel": {
        "Saltmarsh Rail": "https://saltmarsh-rail.example/weekend",
        "The Umpire’s Arms": "https://umpires-arms.example/rooms",
    },
}
# Each has a rule, a title, an opening, and sections as "Heading: words".
GUIDES = [
    (
        "Kit",
        "When to restring, and how to tell without a gauge",
        "Strings die long before they snap. Three signs tell a club player that it is time.",
        "Listen first: A fresh string bed rings, and a tired one thuds. Tap the racket on the"
        " heel of your hand on the day that it is strung, and remember the note.",
        "Look for notches: Slide a main string aside where it crosses another. If the groove"
        " catches a fingernail, book it in. Marlow Strings will do the job overnight.",
        "Trust your length: When ordinary rally balls start to land a foot long, suspect the"
        " tension before you rebuild your forehand.",
    ),
    (
        "Coaching",
        "A second serve that you can trust at break point",
        "Most double faults come from slowing down. The cure is to swing faster, and upwards.",
        "Move the toss: Put the ball above your head instead of out in front, so that the"
        " strings have to brush up the back of it.",
        "Aim high: Tie a ribbon a racket’s length above the net and clear it twenty times."
        " Coaches at Baseline Academy let nobody aim for a line until that is dull.",
        "Practise with something to lose: Play a set with one serve a point. Nerves need"
        " rehearsal as much as the arm does.",
    ),
    (
        "Travel",
        "A weekend at the Saltmarsh Open, without a car",
        "The smallest stop on the tour is also the easiest to reach, and the best for close views.",
        "Getting there: The early Saltmarsh Rail train arrives as the gates open. From the"
        " station, follow the sea wall for ten minutes.",
        "Where to sit: A ground pass covers every court but the centre. Court Three has shade"
        " after two o’clock, and the doubles that nobody else has noticed.",
        "What to bring: A coat, whatever the forecast says. The wind turns with the tide.",
    ),
    (
        "Kit",
        "Choosing a first racket in one afternoon",
        "Weight and grip size matter, and nearly everything else on the label can wait.",
        "Start with the grip: Hold it as for a forehand. A finger of your other hand should"
        " just fit between your fingertips and your palm.",
        "Borrow before you buy: Kestrel lends three frames for a week. Keep the heaviest that"
        " you can still swing freely at the end of an hour.",
    ),
    (
        "Coaching",
        "Doubles for people who would rather stay back",
        "The net is less frightening once you know which third of it is yours.",
        "Follow the ball: When your partner hits wide, take a step the same way. You have"
        " closed the line without a thought.",
        "Volley small: Keep the racket where you can see it and push. The pace is already on"
        " the ball, and the gap between your opponents is the largest target on the court.",
    ),
    (
        "Travel",
        "Five hours of rain: how to enjoy a washed-out day",
        "A day under the covers need not be wasted, if you know where the players go.",
        "Find the indoor courts: Practice moves inside, and the gallery is usually open to"
        " anyone with a ticket. You will never stand closer to a professional serve.",
        "Keep your stub: Play often resumes at dusk. Wait it out at The Umpire’s Arms, where"
        " a bell is rung when the covers come off.",
    ),
]


def stock(service: Tokens) -> None:
    for rule, title, opening, *parts in GUIDES:
        sections = [GuideSection(*part.split(": ", 1)) for part in parts]
        service.offer(Guide(title, opening, sections, FICTION, OFFERS[rule]), rule=rule)


@contextmanager
def running(announce: Callable[[str], None], port: int = 0) -> Iterator[Demo]:
    with Tokens().start(port) as service:
        stock(service)
        yield Demo(
            kind="tokens",
            name="club-guides",
            url=service.url,
            secret=service.token,
            every=30,
            options={"batch": True},
        )
